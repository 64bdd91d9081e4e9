from accounts.models.audit import AuditEntry
from accounts.models.installation import Installation
from accounts.models.keys import ApiKey, FormerKey
from accounts.models.terms import Acceptance, TermsVersion

__all__ = ["Acceptance", "ApiKey", "AuditEntry", "FormerKey", "Installation", "TermsVersion"]
