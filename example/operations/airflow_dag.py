"""A nightly load for Airflow 3. Later tasks get the load's summary as the task's result."""

import json
import subprocess
from datetime import datetime, timedelta

from airflow.exceptions import AirflowFailException
from airflow.sdk import dag, task

LOAD = ["/opt/hindsight/bin/hindsight", "-c", "/etc/hindsight/hindsight.yaml", "load", "--format", "jsonl"]


# A load takes whatever is new, so there is nothing to catch up on.
@dag(schedule="15 2 * * *", start_date=datetime(2026, 1, 1), catchup=False, max_active_runs=1)
def hindsight():
    @task(retries=3, retry_delay=timedelta(minutes=10))
    def load() -> dict:
        done = subprocess.run(LOAD, capture_output=True, encoding="utf-8", check=False)
        print(done.stderr)
        if done.returncode in (2, 3):
            raise AirflowFailException(f"Exit status {done.returncode} needs a person, so there is no retry")
        done.check_returncode()
        return json.loads(done.stdout)

    load()


hindsight()
