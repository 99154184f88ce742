"""The compiled YAML, read as a server reads it."""

import re

import pytest
import yaml
from google.protobuf.json_format import ParseDict
from kfp.kubernetes.kubernetes_executor_config_pb2 import KubernetesExecutorConfig
from kfp.pipeline_spec import pipeline_spec_pb2 as pb
from projects import run

from tongueseg.pipeline.graph import compiled
from tongueseg.pipeline.pods import Pods
from tongueseg.project import shipped

COMMITTED = shipped("pipeline/pipeline.yaml")


class Spec:
    def __init__(self, path):
        pipeline, platform = yaml.safe_load_all(path.read_text("utf-8"))
        self.pipeline = ParseDict(pipeline, pb.PipelineSpec())
        ParseDict(platform, pb.PlatformSpec())
        deployment = ParseDict(pipeline["deploymentSpec"], pb.PipelineDeploymentConfig())
        self.containers = {name: each.container for name, each in deployment.executors.items()}
        pods = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
        self.pods = {name: ParseDict(pod, KubernetesExecutorConfig()) for name, pod in pods.items()}
        self.dags = [self.pipeline.root, *self.pipeline.components.values()]
        self.tasks = {name: task for each in self.dags for name, task in each.dag.tasks.items()}

    def component(self, task):
        return self.pipeline.components[task.component_ref.name]


@pytest.fixture(scope="module")
def spec():
    return Spec(COMMITTED)


def test_the_committed_yaml_is_current():
    advice = "run `tongueseg kubeflow compile --out pipeline/pipeline.yaml`"
    with compiled(Pods()) as fresh:
        assert fresh.read_text("utf-8") == COMMITTED.read_text("utf-8"), advice


def test_every_input_comes_from_somewhere(spec):
    for parent in spec.dags:
        given = {*parent.input_definitions.parameters, *parent.input_definitions.artifacts}
        for task in parent.dag.tasks.values():
            links = [
                (p.component_input_parameter, p.task_output_parameter, "parameter")
                for p in task.inputs.parameters.values()
            ] + [
                (a.component_input_artifact, a.task_output_artifact, "artifact")
                for a in task.inputs.artifacts.values()
            ]
            for from_parent, from_task, kind in links:
                assert not from_parent or from_parent in given
                if from_task.producer_task:
                    made = spec.component(parent.dag.tasks[from_task.producer_task])
                    outputs = getattr(made.output_definitions, f"{kind}s")
                    assert getattr(from_task, f"output_{kind}_key") in outputs


def test_every_task_gets_the_parameters_that_it_names(spec):
    placeholders = set()
    for name, task in spec.tasks.items():
        component = spec.component(task)
        passed = {*task.inputs.parameters, task.parameter_iterator.item_input}
        assert set(component.input_definitions.parameters) <= passed, name
        assert set(component.input_definitions.artifacts) <= set(task.inputs.artifacts), name
        text = f"{task}{spec.containers.get(component.executor_label)}"
        named = set(re.findall(r"inputs\.parameter\w+\[\\?'([\w-]+)", text))
        assert named <= passed, name
        placeholders |= named
    assert placeholders == {f"pipelinechannel--{name}" for name in ("gpus", "gpu_type", "promote")}


def test_folds_train_in_a_loop_with_retries_and_the_runs_gpus(spec):
    (loop,) = (task for task in spec.tasks.values() if task.HasField("parameter_iterator"))
    assert spec.component(loop).dag.tasks.keys() == {"pretrain", "finetune"}
    for stage in ("pretrain", "finetune"):
        assert spec.tasks[stage].retry_policy.max_retry_count == 3
        accelerator = spec.containers[f"exec-{stage}"].resources.accelerator
        assert "--gpus'" in accelerator.resource_count
        assert "--gpu_type'" in accelerator.resource_type
    # The server takes a number here for an empty text, and then gives the pod no GPU.
    gpus = spec.pipeline.root.input_definitions.parameters["gpus"]
    assert gpus.default_value.string_value == "0"


def test_only_tasks_without_outside_effects_are_cached(spec):
    cached = {name for name, task in spec.tasks.items() if task.caching_options.enable_cache}
    assert cached == {"prepare", "split", "pretrain", "finetune", "evaluate", "export"}


def test_no_task_installs_anything(spec):
    assert len(spec.containers) == 11
    assert not [name for name, each in spec.containers.items() if "pip " in str(each.command)]


def test_compile_sets_the_image_resources_and_secrets(tmp_path):
    options = ["--image=registry.example/seg:2", "--cpus=6", "--memory=20Gi", "--secret=keys"]
    run("tongueseg", "kubeflow", "compile", "--out", tmp_path / "p", *options, "--pull-secret=pull")
    spec = Spec(tmp_path / "p")
    assert {each.image for each in spec.containers.values()} == {"registry.example/seg:2"}
    resources = spec.containers["exec-pretrain"].resources
    assert (resources.resource_cpu_request, resources.resource_memory_limit) == ("6", "20Gi")
    assert spec.pods.keys() == spec.containers.keys()
    for pod in spec.pods.values():
        assert [each.secret_name for each in pod.secret_as_env] == ["keys"]
        assert [each.secret_name for each in pod.image_pull_secret] == ["pull"]
