from agenttherapy.celery import app
from agenttherapy.server.housekeeper import leave_to_celery
from counselling.services.background import JOBS


@app.task(name="agenttherapy.run_due")
def run_due(job: str) -> None:
    leave_to_celery(job)
    JOBS[job]()
