"""`tongueseg kubeflow`: the same stages as a Kubeflow pipeline."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from tongueseg.errors import TonguesegError

if TYPE_CHECKING:
    from tongueseg.pipeline.pods import Pods

app = Typer(help="The same stages as a Kubeflow pipeline.", no_args_is_help=True)

IMAGE_HELP = "The image built from docker/Dockerfile, as the cluster pulls it."
Cpus = Annotated[int | None, Option(help="Cores for each working task; 4 unless set.")]
Memory = Annotated[str | None, Option(help="Memory for each working task; 8Gi unless set.")]
Secret = Annotated[str | None, Option(help="The secret with credentials; tongueseg unless set.")]
PullSecret = Annotated[str | None, Option(help="The secret for pulling the image.")]
Retries = Annotated[int | None, Option(help="Retries of a training task; 3 unless set.")]

Repository = Annotated[str, Option(help="A project's git repository, for its data and settings.")]
Revision = Annotated[str | None, Option(help="A branch, a tag or a full commit hash.")]
Data = Annotated[
    list[str] | None, Option(metavar="s3://PREFIX", help="In place of data.sources; repeatable.")
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A setting, as in split.folds=0; repeatable."),
]
Gpus = Annotated[int, Option(min=0, help="GPUs for each training.")]
Promote = Annotated[bool, Option("--promote", help="Promote the model if it passes the gate.")]


@app.command("compile")
def compile_pipeline(
    out: Annotated[Path, Option(metavar="FILE", dir_okay=False)],
    image: Annotated[str | None, Option(help=IMAGE_HELP)] = None,
    cpus: Cpus = None,
    memory: Memory = None,
    secret: Secret = None,
    pull_secret: PullSecret = None,
    retries: Retries = None,
) -> None:
    """Write the pipeline as YAML, for uploading to Kubeflow."""
    from tongueseg.files import write_text
    from tongueseg.pipeline.graph import compiled

    pods = chosen_pods(
        image=image,
        cpus=cpus,
        memory=memory,
        secret=secret,
        pull_secret=pull_secret,
        retries=retries,
    )
    with compiled(pods) as pipeline:
        write_text(out, pipeline.read_text("utf-8"))
    print(f"Wrote {out}.")


@app.command()
def run(
    repository: Repository = "",
    revision: Revision = None,
    data: Data = None,
    changes: Changes = None,
    gpus: Gpus = 0,
    promote: Promote = False,
    cpus: Annotated[int | None, Option(help="Threads a task; half the cores unless set.")] = None,
    retries: Annotated[int, Option(help="Retries of a training task.")] = 0,
    out: Annotated[Path, Option(metavar="DIR", help="For the tasks' artifacts.")] = Path(
        ".tongueseg/kubeflow"
    ),
) -> None:
    """Run the compiled pipeline on this machine, with KFP's local runner."""
    from tongueseg.files import available_cores
    from tongueseg.pipeline.graph import compiled
    from tongueseg.pipeline.local import run_locally
    from tongueseg.pipeline.request import run_arguments

    half = max(1, available_cores() // 2)  # the runner trains two folds at a time
    pods = chosen_pods(cpus=half if cpus is None else cpus, retries=retries)
    arguments = run_arguments(all_changes(changes, data), repository, revision, gpus, promote)
    with compiled(pods) as pipeline:
        run_locally(pipeline, arguments, out)
    print(f"Done. The artifacts are in {out}, and `tongueseg models` lists the versions.")


@app.command()
def submit(
    host: Annotated[str, Option(envvar="KF_PIPELINES_ENDPOINT", help="The server's address.")],
    image: Annotated[str, Option(help=IMAGE_HELP)],
    mlflow_uri: Annotated[
        str, Option(envvar="MLFLOW_TRACKING_URI", help="The MLflow server, as pods see it.")
    ] = "",
    namespace: Annotated[str | None, Option(help="Yours, on a server with many users.")] = None,
    experiment: Annotated[str, Option(help="Kubeflow's; made if it is new.")] = "tongueseg",
    token: Annotated[
        str | None, Option(envvar="KF_PIPELINES_TOKEN", help="A bearer token.")
    ] = None,
    repository: Repository = "",
    revision: Revision = None,
    data: Data = None,
    changes: Changes = None,
    gpus: Gpus = 0,
    gpu_type: Annotated[str, Option(help="Their Kubernetes resource name.")] = "nvidia.com/gpu",
    promote: Promote = False,
    cpus: Cpus = None,
    memory: Memory = None,
    secret: Secret = None,
    pull_secret: PullSecret = None,
    retries: Retries = None,
    wait: Annotated[bool, Option("--wait", help="Wait, and fail if the run does.")] = False,
    cron: Annotated[
        str | None, Option(help='Make a recurring run. Seconds come first: "0 0 3 * * 1".')
    ] = None,
) -> None:
    """Check a run and send it to a cluster."""
    from tongueseg.pipeline.graph import compiled
    from tongueseg.pipeline.request import run_arguments
    from tongueseg.pipeline.server import Server

    if wait and cron:
        raise TonguesegError("A recurring run never ends. Leave out --wait or --cron.")
    pods = chosen_pods(
        image=image,
        cpus=cpus,
        memory=memory,
        secret=secret,
        pull_secret=pull_secret,
        retries=retries,
    )
    arguments = run_arguments(
        all_changes(changes, data), repository, revision, gpus, promote, mlflow_uri, on_cluster=True
    ) | {"gpu_type": gpu_type}
    server = Server(host, namespace, token)
    with compiled(pods) as pipeline:
        if cron is not None:
            recurring = server.schedule(pipeline, arguments, experiment, cron)
            print(f"Scheduled: {server.host}/#/recurringrun/details/{recurring}")
            return
        started = server.start(pipeline, arguments, experiment)
    print(f"Started: {server.host}/#/runs/details/{started}", flush=True)
    if wait:
        if (state := server.wait(started)) != "SUCCEEDED":
            raise TonguesegError(f"The run ended as {state}. Its page has the logs.")
        print("The run succeeded.")


def chosen_pods(**options: object) -> "Pods":
    from tongueseg.config import validate
    from tongueseg.pipeline.pods import Pods

    return validate(Pods, {k: v for k, v in options.items() if v is not None}, "the options")


def all_changes(changes: list[str] | None, data: list[str] | None) -> dict[str, Any]:
    from tongueseg.config import parse_changes

    return parse_changes(changes or []) | ({"data.sources": data} if data else {})
