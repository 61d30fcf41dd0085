"""Explanations and top features, as text and as HTML."""

import base64
import json
import zlib
from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup
from spacy.tokens import Token

from spacy_linclass.data.explanation import Explanation, word_shares
from spacy_linclass.display.groups import Group, by_family, by_word, strongest
from spacy_linclass.display.html import macro, render
from spacy_linclass.display.marked_text import direction_of, tagged_text
from spacy_linclass.display.tables import Table
from spacy_linclass.messages import counted, visible
from spacy_linclass.recipes.explain import Explained, StrongestFeatures

CONTEXT = 12
"""The tokens shown on either side of a tagger's decision."""

MOST_HEADLINES = 2


NO_ENTITY = "No entity was found. To see why some words were not tagged, give them with --at."


def explanation_text(why: Explanation, top: int) -> str:
    lines = [f"{_opening(why)} {why.note}".strip()]
    if why.contributions:
        lines.append("Plus speaks for {}, and minus for {}.".format(*why.sides))
        groups = _groups(why)
        for group, parts in zip(groups, strongest(groups, top), strict=True):
            size = counted(len(group.parts), "feature")
            lines.append(f"{group.amount:+8.3f}  {group.name} ({size})")
            lines += [f"{x.amount:+18.3f}  {x.description}  [{x.of.feature}]" for x in parts]
        lines.append(f"{why.lead:+8.3f}  In all")
    return "\n".join(map(visible, lines))


def fragment(explanations: Iterable[Explanation], top: int) -> str:
    """With its own style, for a notebook."""
    return str(render("fragment", parts=[explanation_html(why, top) for why in explanations]))


def explanation_page(texts: Sequence[Explained], top: int) -> str:
    articles = []
    for name, prediction, explanations in texts:
        # A categorizer's explanation shows the whole text itself.
        is_shown = not prediction.mentions and any(why.span is None for why in explanations)
        text = "" if is_shown else tagged_text(prediction)
        articles.append((name, text, [explanation_html(why, top) for why in explanations]))
    title = "Why the model answers as it does"
    return f"{render('explained', title=title, articles=articles, nothing=NO_ENTITY)}\n"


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
    groups = _groups(why)
    listed = strongest(groups, most_features or sum(len(group.parts) for group in groups))
    tables = list(map(macro("parts", "feature_table"), groups, listed))
    packed = ""
    if is_packed:
        deflated = zlib.compress(json.dumps(tables, ensure_ascii=False).encode())
        packed = base64.b64encode(deflated).decode()
    # A closed group shows some of its features among the `top`. A family shows one at least.
    headlines = [
        group.headlines(min(max(len(parts), not group.is_a_word), MOST_HEADLINES))
        for group, parts in zip(groups, strongest(groups, top), strict=True)
    ]
    words = _shaded_words(why, most_words)
    return render(
        "explanation",
        why=why,
        verdict=_opening(why),
        groups=list(zip(groups, headlines, tables, strict=True)),
        packed=packed,
        widest=max((abs(group.amount) for group in groups), default=0) or 1,
        words=words,
        is_compact=most_words is not None,
        direction=direction_of("".join(token.text for token, _, _ in words)),
    )


def top_features_table(outputs: Mapping[str, Sequence[tuple[str, float]]]) -> Table:
    rows = [
        ["" if rank else output, f"{strength:+.3f}", name]
        for output, features in outputs.items()
        for rank, (name, strength) in enumerate(features)
    ]
    return Table(["For", "Strength", "Feature"], rows, "<><")


def top_features_page(outputs: Sequence[StrongestFeatures]) -> str:
    return f"{render('top_features', title='What speaks most for each label', outputs=outputs)}\n"


def _opening(why: Explanation) -> str:
    verb = "leads" if why.lead >= 0 else "trails"
    return why.verdict or f"{why.answer} {verb} {why.runner_up} by {abs(why.lead):.3f}."


def _groups(why: Explanation) -> list[Group]:
    """The groups of features. Those that speak most for the side that won come first."""
    parts = why.contributions
    groups = by_word(parts, why.doc) if why.span is None else by_family(parts)
    return groups if why.lead >= 0 else groups[::-1]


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
