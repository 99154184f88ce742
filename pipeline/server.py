"""Sending runs to a Kubeflow Pipelines server, and waiting for them."""

import io
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from datetime import UTC, datetime
from multiprocessing import TimeoutError as NoAnswer
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

import kfp
from kfp_server_api import ApiException
from urllib3.exceptions import HTTPError

from tongueseg.data.versions import refuse_credentials
from tongueseg.errors import TonguesegError

SECONDS_FOR_AN_ANSWER, SECONDS_BETWEEN_POLLS, FAILED_POLLS = 60, 10, 12
ENDED = ("SUCCEEDED", "FAILED", "CANCELED", "SKIPPED")
Answer = TypeVar("Answer")


class Unavailable(TonguesegError):
    """The server may answer later."""


class Client(kfp.Client):
    def get_kfp_healthz(self, sleep_duration: int = 0) -> Any:
        # kfp's own prints a traceback five times, then drops the reason.
        return self._healthz_api.healthz_service_get_healthz()


class Server:
    def __init__(self, host: str, namespace: str | None, token: str | None) -> None:
        if not host.startswith(("http://", "https://")):
            raise TonguesegError("--host must start with https:// or http://.")
        refuse_credentials(host, "Kubeflow server")
        self.host, self.namespace = host.rstrip("/"), namespace
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            self.client = self._ask(Client, host=host, namespace=namespace, existing_token=token)

    def start(self, pipeline: Path, arguments: Mapping[str, Any], experiment: str) -> str:
        """Returns the run's id."""
        run = self._ask(self.client.run_pipeline, **self._job(pipeline, arguments, experiment))
        return run.run_id

    def schedule(
        self, pipeline: Path, arguments: Mapping[str, Any], experiment: str, cron: str
    ) -> str:
        """Returns the recurring run's id. Times that were missed are not made up for."""
        # The server would take a crontab's five fields too, and read the minutes as seconds.
        if len(cron.split()) != 6:
            raise TonguesegError('--cron takes six fields, seconds first, as in "0 0 3 * * 1".')
        job = self._job(pipeline, arguments, experiment)
        recurring = self._ask(
            self.client.create_recurring_run, cron_expression=cron, no_catchup=True, **job
        )
        return recurring.recurring_run_id

    def wait(self, run: str) -> str:
        """The state that the run ends in. kfp's own waiting never notices a cancelled run."""
        failures = 0
        while True:
            try:
                if (state := self._ask(self.client.get_run, run_id=run).state) in ENDED:
                    return state
                failures = 0
            except Unavailable as error:
                failures += 1
                if failures == FAILED_POLLS:
                    raise TonguesegError(f"{error} The run itself may be going on.") from None
            time.sleep(SECONDS_BETWEEN_POLLS)

    def _job(self, pipeline: Path, arguments: Mapping[str, Any], experiment: str) -> dict[str, Any]:
        found = self._ask(self.client.create_experiment, name=experiment, namespace=self.namespace)
        if not getattr(found, "experiment_id", None):
            raise TonguesegError(
                f"{self.host} does not answer as Kubeflow Pipelines does. If that is a login page, "
                "give a --token. In a full Kubeflow the address ends in /pipeline."
            )
        return {
            "experiment_id": found.experiment_id,
            "job_name": f"tongueseg {datetime.now(UTC):%Y-%m-%d %H:%M}",
            "pipeline_package_path": str(pipeline),
            "params": dict(arguments),
        }

    def _ask(self, call: Callable[..., Answer], **arguments: Any) -> Answer:
        """Asked only once: a run whose answer was lost must not be started twice."""
        try:
            # The client has no time limit of its own, and prints links.
            with ThreadPool(1) as thread, redirect_stdout(io.StringIO()):
                return thread.apply_async(call, kwds=arguments).get(SECONDS_FOR_AN_ANSWER)
        except NoAnswer:
            raise Unavailable(f"{self.host} did not answer in time.") from None
        except HTTPError as error:
            raise Unavailable(f"{self.host} cannot be reached: {error}") from None
        except ApiException as error:
            advice = " Check --token and --namespace." if error.status in (401, 403) else ""
            kind = Unavailable if error.status >= 500 else TonguesegError
            said = f"{error.status} {error.reason}: {(error.body or '')[:500]}"
            raise kind(f"{self.host} answered {said}{advice}") from None
