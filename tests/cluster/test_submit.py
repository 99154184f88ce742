"""`tongueseg kubeflow submit`, with the real client against a stand-in for the server."""

import json

import pytest
from kubeflow_server import TOKEN, kubeflow_server
from projects import make_project
from repositories import commit
from servers import free_port
from typer.testing import CliRunner

from tongueseg.cli.main import app
from tongueseg.errors import TonguesegError
from tongueseg.pipeline import server as sending

MLFLOW = "http://mlflow.example:5000"  # only ever written into a request
REPOSITORY = "https://git.example/clinic"


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sending, "SECONDS_BETWEEN_POLLS", 0)
    monkeypatch.setattr(sending.Client, "_LOCAL_KFP_CONTEXT", str(tmp_path / "context.json"))
    with kubeflow_server() as server:
        yield server


@pytest.fixture
def submit(server):
    def submit(*options):
        usual = ["--host", server.url, "--image", "registry.example/seg:1", "--mlflow-uri", MLFLOW]
        arguments = ["kubeflow", "submit", *usual, *options]
        env = {"KF_PIPELINES_TOKEN": TOKEN}
        return CliRunner().invoke(app, arguments, env=env, catch_exceptions=False).output

    return submit


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """A project's folder that git takes for the one at REPOSITORY."""
    folder = make_project(tmp_path / "remote", sources=["s3://clinic/photos"])
    commit(folder, "v1")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{folder}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", REPOSITORY)
    return folder


def test_a_run_is_sent_and_its_address_printed(server, submit, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")
    name, source = 'Dr "Li": 舌', "s3://clinic/it's {a}: #1"
    printed = submit("--namespace=team", "--experiment", name, "--data", source, "--gpus=2")
    assert printed == f"Started: {server.url}/#/runs/details/runs-0\n"
    (experiment,), (run,) = server.made["experiments"], server.made["runs"]
    assert (experiment["display_name"], experiment["namespace"]) == (name, "team")
    assert run["experiment_id"] == experiment["experiment_id"]
    sent = run["runtime_config"]["parameters"]
    assert json.loads(sent["settings"]) == {"data.sources": [source]}
    assert (sent["gpus"], sent["mlflow_uri"], sent["on_cluster"]) == ("2", MLFLOW, True)
    assert "registry.example/seg:1" in str(run["pipeline_spec"])
    assert "made-up" not in str(server.made)


def test_the_folders_settings_are_sent_and_the_experiment_reused(server, submit, tmp_path):
    make_project(tmp_path, sources=["s3://clinic/photos"])
    submit()
    submit("--set", "split.folds=3")
    sent = [json.loads(r["runtime_config"]["parameters"]["settings"]) for r in server.made["runs"]]
    assert [(each["network.size"], each["split.folds"]) for each in sent] == [(64, 2), (64, 3)]
    assert len(server.made["experiments"]) == 1


def test_a_recurring_run_follows_the_branch(server, submit, repository):
    printed = submit("--repository", REPOSITORY, "--cron", "0 0 3 * * 1", "--promote")
    assert printed.endswith("/#/recurringrun/details/recurringruns-0\n")
    (recurring,) = server.made["recurringruns"]
    assert recurring["trigger"] == {"cron_schedule": {"cron": "0 0 3 * * 1"}}
    sent = recurring["runtime_config"]["parameters"]
    assert (sent["repository"], sent["revision"], sent["promote"]) == (REPOSITORY, "HEAD", True)
    assert not server.made["runs"]


def test_waiting_outlasts_a_few_server_errors(server, submit):
    server.states += ["PENDING", "RUNNING", "SUCCEEDED"]
    server.failures["runs/runs-0"] = [503, 500]
    assert submit("--wait").endswith("The run succeeded.\n")
    assert not server.states


@pytest.mark.parametrize("state", ["FAILED", "CANCELED"])
def test_waiting_fails_with_the_run(server, submit, state):
    server.states += ["RUNNING", state]
    with pytest.raises(TonguesegError, match=f"ended as {state}"):
        submit("--wait")


def test_waiting_gives_up_on_a_server_that_stays_down(server, submit):
    server.failures["runs/runs-0"] = [503] * sending.FAILED_POLLS
    with pytest.raises(TonguesegError, match=r"503.*may be going on"):
        submit("--wait")


@pytest.mark.parametrize("options", [[], ["--namespace=team"]])
def test_a_wrong_token_is_explained(submit, options):
    with pytest.raises(TonguesegError, match=r"401.*Check --token") as refusal:
        submit("--token=made-up-wrong", *options)
    assert "made-up" not in str(refusal.value)


def test_a_run_that_the_server_fails_to_start_is_not_sent_twice(server, submit):
    server.failures["runs"] = [500]
    with pytest.raises(TonguesegError, match=r"500.*database is down"):
        submit()
    assert server.requests.count(("POST", "runs")) == 1


def test_a_server_that_is_absent_silent_or_something_else(server, submit, monkeypatch):
    with pytest.raises(TonguesegError, match="cannot be reached"):
        submit(f"--host=http://127.0.0.1:{free_port()}")
    with pytest.raises(TonguesegError, match="login page"):
        submit(f"--host={server.url}/login")
    server.awake.clear()
    monkeypatch.setattr(sending, "SECONDS_FOR_AN_ANSWER", 0.2)
    with pytest.raises(TonguesegError, match="did not answer"):
        submit()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--mlflow-uri="], "lost with the pod"),
        (["--mlflow-uri=sqlite:///mlflow.db"], "lost with the pod"),
        (["--mlflow-uri=http://127.0.0.1:5000"], "lost with the pod"),
        (["--mlflow-uri=http://localhost:5000"], "lost with the pod"),
        (["--mlflow-uri=https://me:made-up@mlflow.example"], "holds credentials"),
        (["--data=photos"], "a pod cannot read photos"),
        (["--data=s3://key:made-up@clinic/photos"], "holds credentials"),
        (["--set=split.subject_table=patients.csv"], "a pod cannot read patients.csv"),
        (["--set=training.start_from=old.onnx"], "a pod cannot read old.onnx"),
        (["--set=split.fold=3"], "did you mean folds"),
        (["--repository=."], "A pod cannot reach"),
        (["--repository=https://made-up@git.example/clinic"], "holds credentials"),
        (["--repository", REPOSITORY, "--revision=v9"], "v9"),
        (["--repository", REPOSITORY, "--data=/mnt/photos"], "a pod cannot read"),
        (["--revision=v1"], "needs a --repository"),
        (["--gpus=17"], "training.batch"),
        (["--memory=lots"], "memory"),
        (["--cron=0 3 * * 1"], "six fields"),
        (["--cron=0 0 3 * * 1", "--wait"], "never ends"),
        (["--host=127.0.0.1"], "must start with"),
    ],
)
def test_a_run_that_cannot_work_is_not_sent(server, submit, repository, options, message):
    with pytest.raises(TonguesegError, match=message) as refusal:
        submit("--namespace=team", *options)
    assert "made-up" not in str(refusal.value)
    assert not server.requests
