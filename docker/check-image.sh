#!/usr/bin/env bash
# Builds the CPU image with buildah, and runs every compiled task's command in it on demo photos.
# It needs root, buildah and debootstrap, and neither a Docker engine nor an image registry.
#
#     docker/check-image.sh WORK_FOLDER [DEBIAN_MIRROR]
#
# The base system and the wheels stay in WORK_FOLDER for the next time. `python3` must be
# Python 3.11, with a pip that finds torch's +cpu wheel (see PIP_EXTRA_INDEX_URL).
set -euo pipefail

work="$(realpath --canonicalize-missing "${1:?Name a work folder with 15 GB free.}")"
cd "$(dirname "$0")/.."
mkdir -p "$work"

buildah() { command buildah --storage-driver vfs --root "$work/storage" --runroot "$work/run" "$@"; }
trap 'rm -rf "$work/storage" "$work/run"' EXIT
export BUILDAH_ISOLATION=chroot

if [ ! -x "$work/rootfs/usr/bin/python3" ]; then
    debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates \
        bookworm "$work/rootfs" "${@:2:1}"
fi
base="$(buildah from scratch)"
buildah add --quiet "$base" "$work/rootfs" /
buildah config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin "$base"
buildah commit --quiet --rm "$base" tongueseg-base

python3 -m pip wheel --quiet --no-deps --wheel-dir "$work/wheels" --requirement constraints.txt \
    "$(grep '^torch==' constraints.txt)+cpu" setuptools
buildah build --pull-never --file docker/Dockerfile --tag tongueseg-cpu \
    --build-arg BASE_IMAGE=localhost/tongueseg-base --build-arg VARIANT=cpu \
    --build-arg PIP_NO_INDEX=1 --build-arg PIP_FIND_LINKS=/wheels \
    --volume "$work/wheels:/wheels:ro" .

container="$(buildah from --pull-never tongueseg-cpu)"
inside() { buildah run "$container" -- "$@"; }
test "$(inside id -u)" != 0
inside tongueseg kubeflow compile --out pipeline.yaml
inside cat pipeline.yaml | diff - pipeline/pipeline.yaml
inside env GIT_PASSWORD=made-up sh -c 'echo url=https://git.example | git credential fill' |
    grep --quiet --line-regexp password=made-up

# Photos in a folder, since the promotion task refuses a demo model.
inside python3 -c 'import pathlib, tongueseg.data.demo as d; d.write_demo(pathlib.Path("photos"), 24)'
inside tongueseg kubeflow run --data photos --promote --cpus 1 \
    --set network.size=64 --set 'network.widths=[8, 16]' --set split.folds=2 \
    --set 'pretrain.schedule=6 steps' --set 'finetune.schedule=2 steps' \
    --set promote.min_iou=0 --set promote.min_photos=2 --set promote.max_latency_ms=10000
inside tongueseg models | grep champion
echo "The image runs the pipeline."
