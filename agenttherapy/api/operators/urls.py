from django.urls import path

from agenttherapy.api.operators import figures, handovers, keys, playbooks

urlpatterns = [
    path("v1/operator/handovers", handovers.Handovers.as_view(), name="operator_handovers"),
    path("v1/operator/handovers/<str:handover_id>", handovers.Detail.as_view(), name="operator_handover"),
    path("v1/operator/handovers/<str:handover_id>/answer", handovers.Answer.as_view(), name="operator_answer"),
    path("v1/operator/handovers/<str:handover_id>/close", handovers.Close.as_view(), name="operator_close"),
    path("v1/operator/keys", keys.Keys.as_view(), name="operator_keys"),
    path("v1/operator/keys/<str:key_id>", keys.Key.as_view(), name="operator_key"),
    path("v1/operator/playbooks", playbooks.Playbooks.as_view(), name="operator_playbooks"),
    path("v1/operator/playbooks/<str:playbook_id>", playbooks.Playbook.as_view(), name="operator_playbook"),
    path("v1/operator/figures", figures.Dashboard.as_view(), name="operator_figures"),
]
