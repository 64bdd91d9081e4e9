from django.apps import apps


def tables_holding(text):
    """The models of every app in which any column of any row holds the text, in any letter case."""
    return {model.__name__ for model in apps.get_models() if text.lower() in str(list(model.objects.values())).lower()}
