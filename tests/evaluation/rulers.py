"""A pipeline whose answers are known in advance."""


def ruler_for(nlp, **patterns):
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": label, "pattern": text} for label, text in patterns.items()])
    return nlp
