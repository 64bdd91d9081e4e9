from counselling.models.background import DueWork, HealthProbe, RetentionSchedule
from counselling.models.budget import ModelBudget
from counselling.models.deletions import DeletionRequest
from counselling.models.episodes import Episode
from counselling.models.erasure import ErasureReceipt
from counselling.models.handovers import Handover
from counselling.models.house import HousePlaybook
from counselling.models.reviews import Review
from counselling.models.sessions import OutcomeReport, Session, Transcript
from counselling.models.webhooks import WebhookAllowance, WebhookDelivery, WebhookPause

__all__ = [
    "DeletionRequest",
    "DueWork",
    "Episode",
    "ErasureReceipt",
    "Handover",
    "HealthProbe",
    "HousePlaybook",
    "ModelBudget",
    "OutcomeReport",
    "RetentionSchedule",
    "Review",
    "Session",
    "Transcript",
    "WebhookAllowance",
    "WebhookDelivery",
    "WebhookPause",
]
