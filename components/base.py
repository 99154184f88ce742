"""How every component is made. Only a component's body travels, so each imports its own stage."""

from importlib.metadata import version

from kfp import dsl

IMAGE = f"tongueseg:{version('tongueseg')}"

component = dsl.component(base_image=IMAGE, install_kfp_package=False, artifact_previews=False)
