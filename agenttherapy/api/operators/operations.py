"""The operators' routes, as the OpenAPI document describes them."""

from functools import partial

from accounts.refusals import Conflict, NotFound, TermsOutdated
from agenttherapy.api.operation import Operation
from counselling.contract import operator_replies as replies
from counselling.contract import operator_requests as requests
from counselling.contract.handovers import AnswerRequest
from counselling.contract.replies import Ok

_listing = partial(Operation, keyed=False, for_staff=True)
_on_one = partial(_listing, refuses=(NotFound,))
_HANDOVER = "/v1/operator/handovers/{handover_id}"
_KEY = "/v1/operator/keys/{key_id}"
_PLAYBOOK = "/v1/operator/playbooks/{playbook_id}"

OPERATOR_OPERATIONS = (
    _listing(
        "operator_list_handovers",
        "GET /v1/operator/handovers",
        "List hand-overs: urgent ones first, then the oldest",
        (replies.HandoverList,),
        query=requests.HandoverQuery,
    ),
    _on_one("operator_read_handover", f"GET {_HANDOVER}", "Read a hand-over", (replies.OneHandover,)),
    _on_one(
        "operator_answer_handover",
        f"POST {_HANDOVER}/answer",
        "Answer a waiting hand-over",
        (replies.OneHandover,),
        AnswerRequest,
        refuses=(NotFound, Conflict),
    ),
    _on_one(
        "operator_close_handover",
        f"POST {_HANDOVER}/close",
        "Close a hand-over unanswered",
        (replies.OneHandover,),
        refuses=(NotFound, Conflict),
    ),
    _listing("operator_list_keys", "GET /v1/operator/keys", "List keys", (replies.KeyList,), query=requests.KeyQuery),
    _listing(
        "operator_issue_key",
        "POST /v1/operator/keys",
        "Issue a key",
        (replies.IssuedKey,),
        requests.IssueRequest,
        (TermsOutdated,),
        success=201,
    ),
    _on_one("operator_read_key", f"GET {_KEY}", "See a key's limits and use", (replies.OneKey,)),
    _on_one("operator_limit_key", f"PATCH {_KEY}", "Change a key's limits", (replies.OneKey,), requests.LimitsRequest),
    _on_one("operator_revoke_key", f"DELETE {_KEY}", "Revoke a key; its data stays", (replies.OneKey,)),
    _listing(
        "operator_list_playbooks",
        "GET /v1/operator/playbooks",
        "List house playbooks",
        (replies.PlaybookList,),
        query=requests.PageQuery,
    ),
    _listing(
        "operator_add_playbook",
        "POST /v1/operator/playbooks",
        "Add a house playbook, with an id made from its title",
        (replies.OnePlaybook,),
        requests.PlaybookDocument,
        success=201,
    ),
    _on_one("operator_read_playbook", f"GET {_PLAYBOOK}", "Read a house playbook", (replies.OnePlaybook,)),
    _on_one(
        "operator_save_playbook",
        f"PUT {_PLAYBOOK}",
        "Replace the house playbook with this id, or add it",
        (replies.OnePlaybook,),
        requests.PlaybookDocument,
    ),
    _on_one("operator_delete_playbook", f"DELETE {_PLAYBOOK}", "Delete a house playbook", (Ok,)),
    _listing(
        "operator_read_figures",
        "GET /v1/operator/figures",
        "Read the dashboard's figures; a Reviewer's token may too",
        (replies.Figures,),
        query=requests.FiguresQuery,
    ),
)
