"""Train qtr's QA network in PyTorch, with the same sizes, batches, loss and stopping rule.

Usage: quatrain_pytorch.py MODEL TOKENIZER ROWS FOLDS

ROWS is a JSON list of {report, description, correct, group}. With FOLDS 1 it
trains once; with more it cross-validates by group and prints the pooled AUC.
"""

import copy
import json
import math
import random
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
from embed_onnxruntime import Encoder
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

HIDDEN = 32
REPORT_TOKENS, DESCRIPTION_TOKENS = 96, 48
STEP_TOKENS, QUESTION_ROWS = 4000, 16
EPOCHS, PATIENCE = 6, 1
MISMATCH_WEIGHT = 0.2


@dataclass
class Row:
    report: Tensor
    description: Tensor
    correct: bool
    group: str
    weight: float = 1.0


class Network(nn.Module):  # type: ignore[misc, unused-ignore]
    """Two one-way LSTMs over padded texts: on a CPU that beats packed sequences."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(width, HIDDEN, batch_first=True)
        self.back = nn.LSTM(width, HIDDEN, batch_first=True)
        self.head = nn.Parameter(torch.tensor([8.0, -5.0]))

    def read(self, texts: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Return each text's states and mask. A text that repeats is read once."""
        distinct = {id(text): text for text in texts}
        place = {key: i for i, key in enumerate(distinct)}
        x = pad_sequence(list(distinct.values()), batch_first=True)
        x = x * nn.functional.dropout(torch.ones_like(x[:, :1]), 0.2, self.training)
        lengths = torch.tensor([len(text) for text in distinct.values()])[:, None]
        steps, lanes = torch.arange(x.shape[1]), torch.arange(len(x))[:, None]
        mask, mirror = steps < lengths, (lengths - 1 - steps).clamp(min=0)
        states = torch.cat([self.ahead(x)[0], self.back(x[lanes, mirror])[0][lanes, mirror]], 2)
        index = torch.tensor([place[id(text)] for text in texts])
        return (states * mask[..., None]).index_select(0, index), mask[index]

    def forward(self, rows: list[Row]) -> Tensor:
        report, report_mask = self.read([row.report for row in rows])
        description, mask = self.read([row.description for row in rows])
        similarity = (description @ report.mT).masked_fill(~report_mask[:, None], -1e4)
        attended = similarity.softmax(2) @ report * mask[..., None]
        cosine = torch.cosine_similarity(description.flatten(1), attended.flatten(1))
        return cosine * self.head[0] + self.head[1]


def batches(rows: list[Row]) -> list[list[Row]]:
    by_report: dict[int, list[Row]] = defaultdict(list)
    for row in rows:
        by_report[id(row.report)].append(row)
    questions = []
    for same in by_report.values():
        for row in same:
            row.weight = len(same) ** -0.5
        questions += [same[i : i + QUESTION_ROWS] for i in range(0, len(same), QUESTION_ROWS)]
    random.shuffle(questions)
    steps: list[list[Row]] = []
    tokens = STEP_TOKENS
    for question in questions:
        if tokens >= STEP_TOKENS:
            steps.append([])
            tokens = 0
        steps[-1] += question
        tokens += len(question[0].report) + sum(len(row.description) for row in question)
    return [step + mismatches(step) for step in steps]


def mismatches(rows: list[Row]) -> list[Row]:
    pairs = [(row, random.choice(rows)) for row in rows if row.correct]
    return [
        Row(other.report, row.description, False, row.group, row.weight * MISMATCH_WEIGHT)
        for row, other in pairs
        if other.group != row.group
    ]


def loss(network: Network, rows: list[Row]) -> Tensor:
    labels = torch.tensor([float(row.correct) for row in rows])
    weights = torch.tensor([row.weight for row in rows])
    return nn.functional.binary_cross_entropy_with_logits(network(rows), labels, weights, reduction="sum")


def split(rows: list[Row], parts: int) -> list[tuple[list[Row], list[Row]]]:
    groups = sorted({row.group for row in rows})
    random.shuffle(groups)
    part = {group: i % parts for i, group in enumerate(groups)}
    return [
        ([row for row in rows if part[row.group] != held], [row for row in rows if part[row.group] == held])
        for held in range(parts)
    ]


def train(rows: list[Row]) -> Network:
    training, held_out = split(rows, 10)[0]
    network, checks = Network(rows[0].report.shape[1]), batches(held_out)
    lstms = [*network.ahead.parameters(), *network.back.parameters()]
    optimiser = torch.optim.Adam([{"params": lstms}, {"params": [network.head], "lr": 0.05}], lr=0.003, fused=True)
    best, best_loss, best_epoch = network, math.inf, 0
    for epoch in range(EPOCHS):
        network.train()
        for batch in batches(training):
            optimiser.zero_grad()
            torch.autograd.backward(loss(network, batch))
            optimiser.step()
        network.eval()
        with torch.no_grad():
            checked = sum(float(loss(network, batch)) for batch in checks)
        if checked < best_loss:
            best, best_loss, best_epoch = copy.deepcopy(network), checked, epoch
        elif epoch > best_epoch + PATIENCE:
            break
    return best


def cross_validate(rows: list[Row], folds: int) -> float:
    scored: list[tuple[float, bool]] = []
    for training, test in split(rows, folds):
        network = train(training)
        with torch.no_grad():
            for start in range(0, len(test), 128):
                batch = test[start : start + 128]
                scored += zip(network(batch).tolist(), [row.correct for row in batch], strict=True)
    ranks = [rank for rank, (_, correct) in enumerate(sorted(scored)) if correct]
    return (sum(ranks) - len(ranks) * (len(ranks) - 1) / 2) / (len(ranks) * (len(scored) - len(ranks)))


def load(model: str, tokenizer: str, path: str) -> list[Row]:
    records = json.loads(Path(path).read_bytes())
    encoder = Encoder(model, tokenizer, workers=True)
    vectors = {}
    for field, limit in ("report", REPORT_TOKENS), ("description", DESCRIPTION_TOKENS):
        encoder.tokenizer.enable_truncation(limit)
        embedded = encoder.embed([record[field] for record in records])
        vectors[field] = {text: torch.from_numpy(array) for text, array in embedded.items()}
    return [
        Row(vectors["report"][r["report"]], vectors["description"][r["description"]], r["correct"], r["group"])
        for r in records
    ]


if __name__ == "__main__":
    random.seed(1)
    torch.manual_seed(1)
    all_rows, fold_count = load(*sys.argv[1:4]), int(sys.argv[4])
    if fold_count == 1:
        train(all_rows)
    else:
        print(f"AUC {cross_validate(all_rows, fold_count):.3f}")
