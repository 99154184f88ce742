# PIPELINE DEFINITION
# Name: tongueseg
# Description: From tongue photos to a registered segmentation model.
# Inputs:
#    gpu_type: str [Default: 'nvidia.com/gpu']
#    gpus: str [Default: '0']
#    mlflow_uri: str
#    on_cluster: bool [Default: True]
#    promote: bool [Default: False]
#    repository: str [Default: '']
#    revision: str [Default: 'HEAD']
#    settings: str [Default: '{}']
components:
  comp-close-run:
    executorLabel: exec-close-run
    inputDefinitions:
      parameters:
        kubeflow_run:
          parameterType: STRING
        mlflow_uri:
          parameterType: STRING
  comp-condition-3:
    dag:
      tasks:
        promote:
          cachingOptions: {}
          componentRef:
            name: comp-promote
          inputs:
            artifacts:
              dataset:
                componentInputArtifact: pipelinechannel--prepare-dataset
            parameters:
              plan:
                componentInputParameter: pipelinechannel--make-plan-plan
              version:
                componentInputParameter: pipelinechannel--register-Output
          taskInfo:
            name: promote
    inputDefinitions:
      artifacts:
        pipelinechannel--prepare-dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--make-plan-plan:
          parameterType: STRING
        pipelinechannel--promote:
          parameterType: BOOLEAN
        pipelinechannel--register-Output:
          parameterType: STRING
  comp-evaluate:
    executorLabel: exec-evaluate
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        finetuned:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
        pretrained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
        splits:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        evaluation:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        metrics:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-exit-handler-1:
    dag:
      tasks:
        condition-3:
          componentRef:
            name: comp-condition-3
          dependentTasks:
          - make-plan
          - prepare
          - register
          inputs:
            artifacts:
              pipelinechannel--prepare-dataset:
                taskOutputArtifact:
                  outputArtifactKey: dataset
                  producerTask: prepare
            parameters:
              pipelinechannel--make-plan-plan:
                taskOutputParameter:
                  outputParameterKey: plan
                  producerTask: make-plan
              pipelinechannel--promote:
                componentInputParameter: pipelinechannel--promote
              pipelinechannel--register-Output:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: register
          taskInfo:
            name: promotion
          triggerPolicy:
            condition: inputs.parameter_values['pipelinechannel--promote'] == true
        evaluate:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-evaluate
          dependentTasks:
          - for-loop-2
          - prepare
          - split
          inputs:
            artifacts:
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: dataset
                  producerTask: prepare
              finetuned:
                taskOutputArtifact:
                  outputArtifactKey: pipelinechannel--finetune-model
                  producerTask: for-loop-2
              pretrained:
                taskOutputArtifact:
                  outputArtifactKey: pipelinechannel--pretrain-model
                  producerTask: for-loop-2
              splits:
                taskOutputArtifact:
                  outputArtifactKey: splits
                  producerTask: split
          taskInfo:
            name: evaluate
        export:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-export
          dependentTasks:
          - evaluate
          - prepare
          inputs:
            artifacts:
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: dataset
                  producerTask: prepare
              evaluation:
                taskOutputArtifact:
                  outputArtifactKey: evaluation
                  producerTask: evaluate
          taskInfo:
            name: export
        for-loop-2:
          componentRef:
            name: comp-for-loop-2
          dependentTasks:
          - open-run
          - prepare
          - split
          inputs:
            artifacts:
              pipelinechannel--prepare-dataset:
                taskOutputArtifact:
                  outputArtifactKey: dataset
                  producerTask: prepare
              pipelinechannel--split-splits:
                taskOutputArtifact:
                  outputArtifactKey: splits
                  producerTask: split
            parameters:
              pipelinechannel--gpu_type:
                componentInputParameter: pipelinechannel--gpu_type
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
              pipelinechannel--split-Output:
                taskOutputParameter:
                  outputParameterKey: Output
                  producerTask: split
          parameterIterator:
            itemInput: pipelinechannel--split-Output-loop-item
            items:
              inputParameter: pipelinechannel--split-Output
          taskInfo:
            name: folds
        make-plan:
          cachingOptions: {}
          componentRef:
            name: comp-make-plan
          inputs:
            parameters:
              mlflow_uri:
                componentInputParameter: pipelinechannel--mlflow_uri
              on_cluster:
                componentInputParameter: pipelinechannel--on_cluster
              repository:
                componentInputParameter: pipelinechannel--repository
              revision:
                componentInputParameter: pipelinechannel--revision
              settings:
                componentInputParameter: pipelinechannel--settings
          taskInfo:
            name: make-plan
        open-run:
          cachingOptions: {}
          componentRef:
            name: comp-open-run
          dependentTasks:
          - make-plan
          - prepare
          - split
          inputs:
            artifacts:
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: dataset
                  producerTask: prepare
              splits:
                taskOutputArtifact:
                  outputArtifactKey: splits
                  producerTask: split
            parameters:
              kubeflow_run:
                runtimeValue:
                  constant: '{{$.pipeline_job_uuid}}'
              plan:
                taskOutputParameter:
                  outputParameterKey: plan
                  producerTask: make-plan
          taskInfo:
            name: open-run
        prepare:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-prepare
          dependentTasks:
          - make-plan
          inputs:
            parameters:
              origin:
                taskOutputParameter:
                  outputParameterKey: origin
                  producerTask: make-plan
          taskInfo:
            name: prepare
        register:
          cachingOptions: {}
          componentRef:
            name: comp-register
          dependentTasks:
          - evaluate
          - export
          - make-plan
          - prepare
          - split
          inputs:
            artifacts:
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: dataset
                  producerTask: prepare
              evaluation:
                taskOutputArtifact:
                  outputArtifactKey: evaluation
                  producerTask: evaluate
              model:
                taskOutputArtifact:
                  outputArtifactKey: model
                  producerTask: export
              splits:
                taskOutputArtifact:
                  outputArtifactKey: splits
                  producerTask: split
            parameters:
              plan:
                taskOutputParameter:
                  outputParameterKey: plan
                  producerTask: make-plan
          taskInfo:
            name: register
        split:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-split
          dependentTasks:
          - make-plan
          - prepare
          inputs:
            artifacts:
              dataset:
                taskOutputArtifact:
                  outputArtifactKey: dataset
                  producerTask: prepare
            parameters:
              plan:
                taskOutputParameter:
                  outputParameterKey: plan
                  producerTask: make-plan
          taskInfo:
            name: split
    inputDefinitions:
      parameters:
        pipelinechannel--gpu_type:
          parameterType: STRING
        pipelinechannel--gpus:
          parameterType: STRING
        pipelinechannel--mlflow_uri:
          parameterType: STRING
        pipelinechannel--on_cluster:
          parameterType: BOOLEAN
        pipelinechannel--promote:
          parameterType: BOOLEAN
        pipelinechannel--repository:
          parameterType: STRING
        pipelinechannel--revision:
          parameterType: STRING
        pipelinechannel--settings:
          parameterType: STRING
  comp-export:
    executorLabel: exec-export
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        evaluation:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
    outputDefinitions:
      artifacts:
        latency:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        model:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
  comp-finetune:
    executorLabel: exec-finetune
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        pretrained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        splits:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        fold_plan:
          parameterType: STRING
        gpu_type:
          parameterType: STRING
        gpus:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        model:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-for-loop-2:
    dag:
      outputs:
        artifacts:
          pipelinechannel--finetune-model:
            artifactSelectors:
            - outputArtifactKey: model
              producerSubtask: finetune
          pipelinechannel--pretrain-model:
            artifactSelectors:
            - outputArtifactKey: model
              producerSubtask: pretrain
      tasks:
        finetune:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-finetune
          dependentTasks:
          - pretrain
          inputs:
            artifacts:
              dataset:
                componentInputArtifact: pipelinechannel--prepare-dataset
              pretrained:
                taskOutputArtifact:
                  outputArtifactKey: model
                  producerTask: pretrain
              splits:
                componentInputArtifact: pipelinechannel--split-splits
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}'
              accelerator_type:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--gpu_type'']}}'
              fold_plan:
                componentInputParameter: pipelinechannel--split-Output-loop-item
              gpu_type:
                componentInputParameter: pipelinechannel--gpu_type
              gpus:
                componentInputParameter: pipelinechannel--gpus
              pipelinechannel--gpu_type:
                componentInputParameter: pipelinechannel--gpu_type
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 3
            policy: POLICY_ALWAYS
          taskInfo:
            name: finetune
        pretrain:
          cachingOptions:
            enableCache: true
          componentRef:
            name: comp-pretrain
          inputs:
            artifacts:
              dataset:
                componentInputArtifact: pipelinechannel--prepare-dataset
              splits:
                componentInputArtifact: pipelinechannel--split-splits
            parameters:
              accelerator_count:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}'
              accelerator_type:
                runtimeValue:
                  constant: '{{$.inputs.parameters[''pipelinechannel--gpu_type'']}}'
              fold_plan:
                componentInputParameter: pipelinechannel--split-Output-loop-item
              gpu_type:
                componentInputParameter: pipelinechannel--gpu_type
              gpus:
                componentInputParameter: pipelinechannel--gpus
              pipelinechannel--gpu_type:
                componentInputParameter: pipelinechannel--gpu_type
              pipelinechannel--gpus:
                componentInputParameter: pipelinechannel--gpus
          retryPolicy:
            backoffDuration: 30s
            backoffFactor: 2.0
            backoffMaxDuration: 3600s
            maxRetryCount: 3
            policy: POLICY_ALWAYS
          taskInfo:
            name: pretrain
    inputDefinitions:
      artifacts:
        pipelinechannel--prepare-dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        pipelinechannel--split-splits:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        pipelinechannel--gpu_type:
          parameterType: STRING
        pipelinechannel--gpus:
          parameterType: STRING
        pipelinechannel--split-Output:
          parameterType: LIST
        pipelinechannel--split-Output-loop-item:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        pipelinechannel--finetune-model:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
        pipelinechannel--pretrain-model:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isArtifactList: true
  comp-make-plan:
    executorLabel: exec-make-plan
    inputDefinitions:
      parameters:
        mlflow_uri:
          parameterType: STRING
        on_cluster:
          parameterType: BOOLEAN
        repository:
          parameterType: STRING
        revision:
          parameterType: STRING
        settings:
          parameterType: STRING
    outputDefinitions:
      parameters:
        origin:
          parameterType: STRING
        plan:
          parameterType: STRING
  comp-open-run:
    executorLabel: exec-open-run
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        splits:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        kubeflow_run:
          parameterType: STRING
        plan:
          parameterType: STRING
  comp-prepare:
    executorLabel: exec-prepare
    inputDefinitions:
      parameters:
        origin:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
  comp-pretrain:
    executorLabel: exec-pretrain
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        splits:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        fold_plan:
          parameterType: STRING
        gpu_type:
          parameterType: STRING
        gpus:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        model:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-promote:
    executorLabel: exec-promote
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        plan:
          parameterType: STRING
        version:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        verdict:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
      parameters:
        Output:
          parameterType: BOOLEAN
  comp-register:
    executorLabel: exec-register
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        evaluation:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        model:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        splits:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        plan:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-split:
    executorLabel: exec-split
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        plan:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        splits:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        Output:
          parameterType: LIST
deploymentSpec:
  executors:
    exec-close-run:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - close_run
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef close_run(mlflow_uri: str, kubeflow_run: str) -> None:\n    \"\
          \"\"Close as failed any MLflow run that the pipeline has left open.\"\"\"\
          \n    from tongueseg.stages import cluster\n\n    cluster.close_run(mlflow_uri,\
          \ kubeflow_run)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '1'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 2.147483648
          memoryRequest: 2.147483648
          resourceCpuRequest: '1'
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 2Gi
    exec-evaluate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(\n    dataset: Input[Dataset],\n    splits: Input[Artifact],\n\
          \    pretrained: Input[list[Model]],\n    finetuned: Input[list[Model]],\n\
          \    evaluation: Output[Artifact],\n    metrics: Output[Metrics],\n) ->\
          \ None:\n    \"\"\"Score every model on photos that it has not seen.\"\"\
          \"\n    from tongueseg.stages import cluster\n\n    before, after = ([model.path\
          \ for model in models] for models in (pretrained, finetuned))\n    paths\
          \ = dataset.path, splits.path, before, after, evaluation.path, metrics.path\n\
          \    metrics.metadata.update(cluster.evaluate(*paths))\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 4.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '4'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-export:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - export
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef export(\n    dataset: Input[Dataset],\n    evaluation: Input[Artifact],\n\
          \    model: Output[Model],\n    latency: Output[Metrics],\n    report: Output[HTML],\n\
          ) -> None:\n    \"\"\"Write the ONNX file, time it, and render the report.\"\
          \"\"\n    from tongueseg.stages import cluster\n\n    paths = dataset.path,\
          \ evaluation.path, model.path, latency.path, report.path\n    latency.metadata.update(cluster.export(*paths))\n\
          \n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 4.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '4'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-finetune:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - finetune
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef finetune(\n    fold_plan: str,\n    gpus: str,\n    gpu_type:\
          \ str,\n    dataset: Input[Dataset],\n    splits: Input[Artifact],\n   \
          \ pretrained: Input[Model],\n    model: Output[Model],\n) -> None:\n   \
          \ \"\"\"Carry on with the unlabelled photos too.\"\"\"\n    from tongueseg.stages\
          \ import cluster\n\n    paths = dataset.path, splits.path, model.path, pretrained.path\n\
          \    cluster.train(\"finetune\", fold_plan, gpus, *paths)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: tongueseg:0.2.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}'
            resourceType: '{{$.inputs.parameters[''pipelinechannel--gpu_type'']}}'
          cpuRequest: 4.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '4'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-make-plan:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - make_plan
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef make_plan(\n    settings: str, repository: str, revision: str,\
          \ mlflow_uri: str, on_cluster: bool\n) -> NamedTuple(\"Planned\", [(\"plan\"\
          , str), (\"origin\", str)]):  # type: ignore[valid-type]\n    \"\"\"Check\
          \ the settings, pin the revision, and hash the data and the code.\"\"\"\n\
          \    from tongueseg.stages import cluster\n\n    return cluster.make_plan(settings,\
          \ repository, revision, mlflow_uri, on_cluster)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '1'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 2.147483648
          memoryRequest: 2.147483648
          resourceCpuRequest: '1'
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 2Gi
    exec-open-run:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - open_run
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef open_run(\n    plan: str, kubeflow_run: str, dataset: Input[Dataset],\
          \ splits: Input[Artifact]\n) -> None:\n    \"\"\"Open the parent MLflow\
          \ run.\"\"\"\n    from tongueseg.stages import cluster\n\n    cluster.open_run(plan,\
          \ dataset.path, splits.path, kubeflow_run)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '1'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 2.147483648
          memoryRequest: 2.147483648
          resourceCpuRequest: '1'
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 2Gi
    exec-prepare:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - prepare
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef prepare(origin: str, dataset: Output[Dataset]) -> None:\n   \
          \ \"\"\"Pull the prepared dataset, or prepare the photos.\"\"\"\n    from\
          \ tongueseg.stages import cluster\n\n    dataset.metadata.update(cluster.prepare(origin,\
          \ dataset.path))\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 4.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '4'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-pretrain:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - pretrain
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef pretrain(\n    fold_plan: str,\n    gpus: str,\n    gpu_type:\
          \ str,\n    dataset: Input[Dataset],\n    splits: Input[Artifact],\n   \
          \ model: Output[Model],\n) -> None:\n    \"\"\"Train on the fold's labelled\
          \ photos.\"\"\"\n    from tongueseg.stages import cluster\n\n    cluster.train(\"\
          pretrain\", fold_plan, gpus, dataset.path, splits.path, model.path)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: tongueseg:0.2.0
        resources:
          accelerator:
            resourceCount: '{{$.inputs.parameters[''pipelinechannel--gpus'']}}'
            resourceType: '{{$.inputs.parameters[''pipelinechannel--gpu_type'']}}'
          cpuRequest: 4.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '4'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-promote:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - promote
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef promote(plan: str, version: str, dataset: Input[Dataset], verdict:\
          \ Output[Markdown]) -> bool:\n    \"\"\"Make the version the champion, if\
          \ it passes the gate of `tongueseg promote`.\"\"\"\n    from tongueseg.stages\
          \ import cluster\n\n    return cluster.promote(plan, version, dataset.path,\
          \ verdict.path)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 4.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '4'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
    exec-register:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - register
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef register(\n    plan: str,\n    dataset: Input[Dataset],\n   \
          \ splits: Input[Artifact],\n    evaluation: Input[Artifact],\n    model:\
          \ Input[Model],\n) -> str:\n    \"\"\"Make the model the challenger, and\
          \ return its version.\"\"\"\n    from tongueseg.stages import cluster\n\n\
          \    return cluster.register(plan, dataset.path, splits.path, evaluation.path,\
          \ model.path)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '1'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 1.0
          memoryLimit: 2.147483648
          memoryRequest: 2.147483648
          resourceCpuRequest: '1'
          resourceMemoryLimit: 2Gi
          resourceMemoryRequest: 2Gi
    exec-split:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - split
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef split(plan: str, dataset: Input[Dataset], splits: Output[Artifact])\
          \ -> list[str]:\n    \"\"\"Draw the hold-out and the folds, and plan a training\
          \ for each.\"\"\"\n    from tongueseg.stages import cluster\n\n    return\
          \ cluster.split(plan, dataset.path, splits.path)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: tongueseg:0.2.0
        resources:
          cpuRequest: 4.0
          memoryLimit: 8.589934592
          memoryRequest: 8.589934592
          resourceCpuRequest: '4'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 8Gi
pipelineInfo:
  description: From tongue photos to a registered segmentation model.
  name: tongueseg
root:
  dag:
    tasks:
      close-run:
        cachingOptions: {}
        componentRef:
          name: comp-close-run
        dependentTasks:
        - exit-handler-1
        inputs:
          parameters:
            kubeflow_run:
              runtimeValue:
                constant: '{{$.pipeline_job_uuid}}'
            mlflow_uri:
              componentInputParameter: mlflow_uri
        taskInfo:
          name: close-run
        triggerPolicy:
          strategy: ALL_UPSTREAM_TASKS_COMPLETED
      exit-handler-1:
        componentRef:
          name: comp-exit-handler-1
        inputs:
          parameters:
            pipelinechannel--gpu_type:
              componentInputParameter: gpu_type
            pipelinechannel--gpus:
              componentInputParameter: gpus
            pipelinechannel--mlflow_uri:
              componentInputParameter: mlflow_uri
            pipelinechannel--on_cluster:
              componentInputParameter: on_cluster
            pipelinechannel--promote:
              componentInputParameter: promote
            pipelinechannel--repository:
              componentInputParameter: repository
            pipelinechannel--revision:
              componentInputParameter: revision
            pipelinechannel--settings:
              componentInputParameter: settings
        taskInfo:
          name: photos to model
  inputDefinitions:
    parameters:
      gpu_type:
        defaultValue: nvidia.com/gpu
        description: The GPUs' Kubernetes resource name.
        isOptional: true
        parameterType: STRING
      gpus:
        defaultValue: '0'
        description: How many GPUs each training gets.
        isOptional: true
        parameterType: STRING
      mlflow_uri:
        description: The MLflow server, as pods see it.
        parameterType: STRING
      on_cluster:
        defaultValue: true
        description: Refuse stores and paths that are of no use to a pod.
        isOptional: true
        parameterType: BOOLEAN
      promote:
        defaultValue: false
        description: Make the model the champion if it passes the gate.
        isOptional: true
        parameterType: BOOLEAN
      repository:
        defaultValue: ''
        description: A git repository with a tongueseg project at its root.
        isOptional: true
        parameterType: STRING
      revision:
        defaultValue: HEAD
        description: A branch, a tag or a full commit hash.
        isOptional: true
        parameterType: STRING
      settings:
        defaultValue: '{}'
        description: JSON changes to the revision's params.yaml, or else to the defaults.
        isOptional: true
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-close-run:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-evaluate:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-export:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-finetune:
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            volumeName: shared-memory
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-make-plan:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-open-run:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-prepare:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-pretrain:
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            volumeName: shared-memory
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-promote:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-register:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
        exec-split:
          secretAsEnv:
          - keyToEnv:
            - envVar: AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: AWS_SESSION_TOKEN
              secretKey: AWS_SESSION_TOKEN
            - envVar: AWS_DEFAULT_REGION
              secretKey: AWS_DEFAULT_REGION
            - envVar: AWS_ENDPOINT_URL
              secretKey: AWS_ENDPOINT_URL
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            - envVar: MLFLOW_TRACKING_TOKEN
              secretKey: MLFLOW_TRACKING_TOKEN
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: tongueseg
            secretNameParameter:
              runtimeValue:
                constant: tongueseg
