"""Where a run outside a project folder gets its dataset: a git revision, or the sources."""

from contextlib import chdir
from pathlib import Path
from typing import Self

from tongueseg.data.settings import DataSettings
from tongueseg.data.sources import is_s3
from tongueseg.data.versions import NotStored, Provenance, pull_hash
from tongueseg.sections import Section
from tongueseg.stages.prepare import prepare
from tongueseg.stages.revision import Revision


class Origin(Section):
    data: DataSettings
    demo_photos: int = 0
    repository: str = ""
    commit: str = ""
    stored: str = ""  # the DVC hash of the prepared dataset, if the revision names one
    fingerprint: str = ""  # of the code and the sources' files, for caches to see

    @classmethod
    def recorded(cls, provenance: Provenance, shared: DataSettings) -> Self:
        """A registered model's. Its record leaves local paths out, and the revision has them."""
        with Revision.open(provenance.repository, provenance.revision) as revision:
            sources = revision.settings.data.sources
        return cls(
            data=shared.model_copy(update={"sources": sources}),
            repository=provenance.repository,
            commit=provenance.revision,
            stored=provenance.dvc_hash,
        )

    def make(self, out: Path) -> None:
        """Pull the prepared dataset if it is stored, and otherwise prepare the photos."""
        if not self.repository:
            prepare(self.data, out, self.demo_photos)
            return
        out = out.absolute()
        with Revision.open(self.repository, self.commit) as revision:
            if self.stored:
                try:
                    pull_hash(revision.folder, self.stored, out)
                    return
                except NotStored:
                    print("The prepared dataset is not in the DVC remote. Preparing the photos.")
            for source in self.data.sources:
                if not is_s3(source):
                    revision.pull(source)
            with chdir(revision.folder):
                prepare(self.data, out, self.demo_photos)
