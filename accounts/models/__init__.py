from accounts.models.audit import AuditEntry
from accounts.models.comparison_group import ComparisonGroup
from accounts.models.identities import ProviderIdentity
from accounts.models.installation import Installation
from accounts.models.keys import ApiKey, FormerKey
from accounts.models.terms import Acceptance, TermsVersion
from accounts.models.tokens import OperatorToken

__all__ = [
    "Acceptance",
    "ApiKey",
    "AuditEntry",
    "ComparisonGroup",
    "FormerKey",
    "Installation",
    "OperatorToken",
    "ProviderIdentity",
    "TermsVersion",
]
