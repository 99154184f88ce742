import os

import pytest
from hypothesis import settings

import tongueseg  # noqa: F401  (turns telemetry off before anything imports MLflow)

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

# No test may reach the developer's own servers or accounts.
for name in list(os.environ):
    if name.startswith(("AWS_", "MLFLOW_")) and name != "MLFLOW_DISABLE_TELEMETRY":
        del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# One thread a process gives the same weights on any number of cores.
os.environ["OMP_NUM_THREADS"] = "1"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    """Generated photos and LabelMe files, standing in for a clinic's own."""
    from tongueseg.data.demo import write_demo

    folder = tmp_path_factory.mktemp("clinic") / "舌象 photos"
    write_demo(folder, 48)
    return folder


@pytest.fixture(scope="session")
def built(tmp_path_factory, clinic):
    """A finished project on `clinic`, without folds. Tests only read it."""
    from projects import build, make_project

    folder = tmp_path_factory.mktemp("built") / "project"
    return build(make_project(folder, {"split.folds": 0}, [clinic]))


@pytest.fixture(scope="session")
def model(built):
    return built / "outputs/model.onnx"
