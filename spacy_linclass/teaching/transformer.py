"""A Transformers model, run on texts of any length. Only this file needs the extra `teach`."""

import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.linear.arrays import Floats, Positions

LONGEST_WINDOW, OVERLAP = 256, 32
"""In word pieces. A longer window is slower, and few encoders were trained on one."""
PIECES_PER_BATCH = 4096
DEPTH_FOR_WORDS = 0.75
"""Of the layers. The last ones are fitted to the encoder's own task, and say less about a word."""


class Pieces(NamedTuple):
    """The word pieces of one text, from all its windows."""

    states: Floats
    offsets: Positions
    """The first character and the end of each. They are equal for a marker, such as [CLS]."""


class Transformer:
    """It runs no code that comes with the model, and takes a GPU if there is one."""

    def __init__(self, name: str, *, for_words: bool) -> None:
        transformers.logging.set_verbosity_error()
        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        safe: dict[str, Any] = {"trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(name, **safe)
        if config.is_encoder_decoder:
            raise ValueError("it has a decoder too")
        if for_words:
            config.num_hidden_layers = math.ceil(DEPTH_FOR_WORDS * config.num_hidden_layers)
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, **safe)
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        model = transformers.AutoModel.from_pretrained(name, config=config, dtype="float32", **safe)
        self._model = model.to(self._device).eval()
        positions = getattr(config, "max_position_embeddings", LONGEST_WINDOW + 2) - 2
        self._window = min(LONGEST_WINDOW, self._tokenizer.model_max_length, positions)

    def __call__(self, texts: Sequence[str]) -> list[Pieces]:
        windows = self._tokenizer(
            list(texts),
            truncation=True,
            max_length=self._window,
            stride=min(OVERLAP, self._window // 4),
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        ids = windows["input_ids"]
        states: dict[int, Floats] = {}
        by_length = sorted(range(len(ids)), key=lambda i: len(ids[i]))  # for little padding
        for batch in batches(by_length, max_tokens=PIECES_PER_BATCH, length=lambda i: len(ids[i])):
            states |= dict(zip(batch, self._states([ids[i] for i in batch]), strict=True))
        of_text = defaultdict(list)
        for window, text in enumerate(windows["overflow_to_sample_mapping"]):
            of_text[text].append(window)
        return [
            Pieces(
                np.concatenate([states[i] for i in own]),
                np.array([x for i in own for x in windows["offset_mapping"][i]]).reshape(-1, 2),
            )
            for own in map(of_text.__getitem__, range(len(texts)))
        ]

    def _states(self, windows: Sequence[list[int]]) -> list[Floats]:
        ids = torch.full(
            (len(windows), max(1, *map(len, windows))), self._tokenizer.pad_token_id or 0
        )
        is_piece = torch.zeros_like(ids)
        for row, window in enumerate(windows):
            ids[row, : len(window)], is_piece[row, : len(window)] = torch.tensor(window), 1
        with torch.inference_mode():
            output = self._model(ids.to(self._device), attention_mask=is_piece.to(self._device))
        states = output.last_hidden_state.cpu().numpy()
        return [own[: len(window)] for own, window in zip(states, windows, strict=True)]
