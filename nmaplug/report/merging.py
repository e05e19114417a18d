"""Saying once what several analyses each say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from nmaplug.report.text import Markdown, listed

SENTENCE_END = re.compile(r"(?<=\.)\n|(?<=\.\*\*)\n")


@dataclass
class Sentence:
    text: str
    opens_paragraph: bool
    speakers: list[int] = field(default_factory=list)


def merged(texts: Sequence[str], names: Sequence[str]) -> Markdown:
    """The sentences of all the texts, in order. Those that only some hold are led by their names.

    A sentence ends with a full stop at the end of a line, or with its paragraph.
    """
    paragraphs = []
    for speakers, run in groupby(_in_order(texts), lambda sentence: sentence.speakers):
        is_common = len(speakers) == len(texts)
        lead = "" if is_common else f"*For {listed(names[k] for k in speakers)}:* "
        for place, sentence in enumerate(run):
            if sentence.text.startswith("#"):
                paragraphs.append(sentence.text)
            elif sentence.text.startswith("- "):
                paragraphs.append(f"- {lead}{sentence.text[2:]}")
            elif sentence.opens_paragraph or not place:
                paragraphs.append(lead + sentence.text)
            else:
                paragraphs[-1] += f"\n{sentence.text}"
    return Markdown("\n\n".join(paragraphs) + "\n")


def _in_order(texts: Sequence[str]) -> list[Sentence]:
    """A sentence that is new goes just before the next one that is not."""
    sentences: list[Sentence] = []
    for speaker, text in enumerate(texts):
        own = [
            Sentence(words.strip(), opens_paragraph=not place)
            for paragraph in re.split(r"\n{2,}", text.strip())
            for place, words in enumerate(SENTENCE_END.split(paragraph))
        ]
        before = len(sentences)
        for sentence in reversed(own):
            known = [k for k in range(before) if sentences[k].text == sentence.text]
            if known:
                before = known[-1]
            else:
                sentences.insert(before, sentence)
            sentences[before].speakers.append(speaker)
    return sentences
