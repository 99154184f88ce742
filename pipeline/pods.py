"""What the tasks' pods get. All of it is fixed when the pipeline is compiled."""

from kfp import dsl, kubernetes
from pydantic import Field, NonNegativeInt, PositiveInt

from tongueseg.components.base import IMAGE
from tongueseg.sections import Section

# The secret's keys that become variables. Each may be absent.
SECRET_KEYS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_DEFAULT_REGION",
    "AWS_ENDPOINT_URL",
    "MLFLOW_TRACKING_USERNAME",
    "MLFLOW_TRACKING_PASSWORD",
    "MLFLOW_TRACKING_TOKEN",
    "GIT_USERNAME",
    "GIT_PASSWORD",
)
KUBERNETES_NAME = r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$"


class Pods(Section):
    image: str = Field(IMAGE, pattern=r"^[\w][-\w.:/@]*$")
    cpus: PositiveInt = 4
    memory: str = Field("8Gi", pattern=r"^[1-9]\d*[MG]i?$")
    secret: str = Field("tongueseg", pattern=KUBERNETES_NAME)
    pull_secret: str | None = Field(None, pattern=KUBERNETES_NAME)
    retries: NonNegativeInt = 3

    def light(self, task: dsl.PipelineTask) -> dsl.PipelineTask:
        """A task that looks at or changes the world outside, and so is never cached."""
        return self._equip(task, 1, "2Gi").set_caching_options(False)

    def heavy(self, task: dsl.PipelineTask) -> dsl.PipelineTask:
        return self._equip(task, self.cpus, self.memory).set_caching_options(True)

    def training(self, task: dsl.PipelineTask, gpus: str, gpu_type: str) -> dsl.PipelineTask:
        # GPUs talk through shared memory, of which a pod has only 64 MB.
        kubernetes.empty_dir_mount(task, "shared-memory", "/dev/shm", medium="Memory")
        # "Always" includes a pod that was evicted, as well as one that failed.
        task.set_retry(self.retries, backoff_duration="30s", policy="Always")
        return self.heavy(task).set_accelerator_type(gpu_type).set_accelerator_limit(gpus)

    def _equip(self, task: dsl.PipelineTask, cpus: int, memory: str) -> dsl.PipelineTask:
        keys = {key: key for key in SECRET_KEYS}
        kubernetes.use_secret_as_env(task, self.secret, keys, optional=True)
        if self.pull_secret:
            kubernetes.set_image_pull_secrets(task, [self.pull_secret])
        # torch would otherwise start a thread for each of the node's cores.
        task.set_env_variable("OMP_NUM_THREADS", str(cpus)).set_cpu_request(str(cpus))
        task.set_memory_request(memory).set_memory_limit(memory)
        return task.set_container_image(self.image)
