"""Explanations and top features, as text and as HTML."""

import base64
import json
import math
import zlib
from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup
from spacy.tokens import Token

from spacy_linclass.data.explanation import Explanation, TopFeatures, word_shares
from spacy_linclass.display.groups import Group, Part, groups_of, strongest
from spacy_linclass.display.html import macro, render
from spacy_linclass.display.marked_text import direction_of, tagged_text
from spacy_linclass.display.tables import Table
from spacy_linclass.messages import counted, shortened, visible, visible_pieces
from spacy_linclass.recipes.explain import Explained, StrongestFeatures

CONTEXT = 12
"""The tokens shown on either side of a tagger's decision."""

MOST_HEADLINES = 2
MOST_FOR_EDGES = 3
"""Features, out of every ten that are shown for the label."""
LONGEST_TOKEN = 200


def explanation_text(why: Explanation, top: int) -> str:
    lines = list(_lines(why, top))
    if why.edges:
        lines += _lines(why.edges, _top_for_edges(top))
    return "\n".join(map(visible, lines))


def explained_text(texts: Sequence[Explained], top: int) -> str:
    """Of several texts, each is named, and says so if it has no entity."""
    parts = []
    for name, _, explanations, note in texts:
        parts += [visible(f"== {name} ==")] if texts[1:] else []
        parts += [why.to_text(top) for why in explanations]
        parts += [visible(note)] if texts[1:] and note else []
    return "\n".join(f"{part}\n" for part in parts)


def overview_html(explanations: Sequence[Explanation]) -> str:
    """A table with a row for each, and under it their reasons."""
    if not explanations:
        return "<p>No entities.</p>"
    rows = [
        [shortened(str(why.span or why.doc)), *why.sides, f"{why.lead:+.3f}"]
        for why in explanations
    ]
    table = Table(["Text", "Answer", "Compared with", "Lead"], rows, "<<<>")
    return table.to_html() + fragment(explanations, top=10)


def fragment(explanations: Iterable[Explanation], top: int) -> str:
    """With its own style, for a notebook."""
    return str(render("fragment", parts=[explanation_html(why, top) for why in explanations]))


def explanation_page(texts: Sequence[Explained], top: int) -> str:
    articles = []
    for name, prediction, explanations, note in texts:
        # A categorizer's explanation shows the whole text itself.
        is_shown = not prediction.mentions and any(why.span is None for why in explanations)
        text = "" if is_shown else tagged_text(prediction)
        articles.append((name, text, [explanation_html(why, top) for why in explanations], note))
    title = "Why the model answers as it does"
    return f"{render('explained', title=title, articles=articles)}\n"


def explanation_html(
    why: Explanation,
    top: int,
    most_features: int | None = None,
    most_words: int | None = None,
    *,
    is_packed: bool = False,
) -> Markup:
    """For a page that has the style. The limits keep it small, and leave the sums as they are.

    Packed, its tables of features are deflated to a fifth, for the page's script to put back.
    """
    groups, is_compact = groups_of(why), most_words is not None
    edge_groups = groups_of(why.edges) if why.edges and not is_compact else []
    tables = _tables(groups, most_features)
    packed = ""
    if is_packed:
        deflated = zlib.compress(json.dumps(tables, ensure_ascii=False).encode())
        packed = base64.b64encode(deflated).decode()
    words = _shaded_words(why, most_words)
    edge_headlines = _headlines(edge_groups, _top_for_edges(top))
    return render(
        "explanation",
        why=why,
        verdict=_opening(why),
        groups=list(zip(groups, _headlines(groups, top), tables, strict=True)),
        edge_groups=list(zip(edge_groups, edge_headlines, _tables(edge_groups), strict=True)),
        packed=packed,
        words=words,
        texts=_texts([token for token, _, _ in words]),
        is_compact=is_compact,
        direction=direction_of("".join(token.text for token, _, _ in words)),
    )


def top_features_table(top: TopFeatures) -> Table:
    rows = [
        ["" if rank else str(output), f"{strength:+.3f}", name, top.descriptions.get(name, "")]
        for output, features in top.items()
        for rank, (name, strength) in enumerate(features)
    ]
    return Table(["For", "Strength", "Feature", "In words"], rows, "<><<")


def top_features_page(outputs: Sequence[StrongestFeatures]) -> str:
    return f"{render('top_features', title='What speaks most for each label', outputs=outputs)}\n"


def _opening(why: Explanation) -> str:
    verb = "leads" if why.lead >= 0 else "trails"
    return why.verdict or f"{why.answer} {verb} {why.runner_up} by {abs(why.lead):.3f}."


def _top_for_edges(top: int) -> int:
    return math.ceil(top * MOST_FOR_EDGES / 10)


def _lines(why: Explanation, top: int) -> Iterator[str]:
    yield f"{_opening(why)} {why.note}".strip()
    if why.contributions:
        yield "Plus speaks for {}, and minus for {}.".format(*why.sides)
        groups = groups_of(why)
        for group, parts in zip(groups, strongest([x.telling for x in groups], top), strict=True):
            yield f"{group.amount:+8.3f}  {group.name} ({counted(len(group.parts), 'feature')})"
            yield from (f"{x.amount:+18.3f}  {x.description}  [{x.of.feature}]" for x in parts)
        yield f"{why.lead:+8.3f}  In all"


def _tables(groups: Sequence[Group], most_features: int | None = None) -> list[Markup]:
    parts = [group.parts for group in groups]
    listed = strongest(parts, most_features) if most_features else parts
    return list(map(macro("parts", "feature_table"), groups, listed))


def _headlines(groups: Sequence[Group], top: int) -> list[list[Part]]:
    """A closed group shows some of its features among the `top`. A family shows one at least."""
    return [
        group.headlines(min(max(len(parts), not group.is_a_word), MOST_HEADLINES))
        for group, parts in zip(groups, strongest([x.telling for x in groups], top), strict=True)
    ]


def _texts(tokens: Sequence[Token]) -> list[str]:
    """As they are shown. An emoji may be several tokens, and reach beyond these."""
    if not tokens:
        return []
    first = max(tokens[0].i - CONTEXT, 0)
    around = tokens[0].doc[first : tokens[-1].i + CONTEXT]
    pieces = [x for each in around for x in (shortened(each.text, LONGEST_TOKEN), each.whitespace_)]
    texts = visible_pieces(pieces)[::2]
    return [texts[token.i - first] for token in tokens]


def _shaded_words(why: Explanation, most: int | None) -> list[tuple[Token, float, float]]:
    """The tokens to show, each with its share of the lead and its shade from 0 to 1.

    They lie round the span that was asked about, or else round the token with the largest share.
    """
    shares, doc = word_shares(why.contributions), why.doc
    largest = max(shares, key=lambda token: abs(shares[token]), default=0)
    if why.span is not None:
        shown = doc[max(why.span.start - CONTEXT, 0) : why.span.end + CONTEXT]
    else:
        shown = doc[max(min(largest - most // 2, len(doc) - most), 0) if most else 0 :]
    words, scale = [token.i for token in shown[:most] if not token.is_space], abs(shares[largest])
    shown = doc[words[0] : words[-1] + 1] if words else doc[:0]
    return [(token, shares[token.i], abs(shares[token.i]) / (scale or 1)) for token in shown]
