"""The yardstick of `cloze benchmark --parts=solving`: a masked language model in transformers.

It reads each passage in one pass, and averages an option's pieces at its mask. It runs under a Python that has torch
and transformers, and takes the model's name. Each line of its input is a JSON list of passages, and it replies with a
line of choices. The first line is for choosing the faster precision, and the reply to it is that precision's name.
"""

import json
import sys
import time

import torch
import transformers

PRECISIONS = ("bfloat16", "float32")


class Peer:
    def __init__(self, name: str, precision: str) -> None:
        self.precision = precision
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        self.model = transformers.AutoModelForMaskedLM.from_pretrained(name, dtype=getattr(torch, precision))

    @torch.inference_mode()
    def answer(self, segments: list[str], options: list[list[str]]) -> list[int]:
        """Blanks past the model's limit get no choice."""
        text = f" {self.tokenizer.mask_token} ".join(segment.strip() for segment in segments)
        ids = self.tokenizer(text, return_tensors="pt", truncation=True, max_length=512)["input_ids"]
        logits = self.model(ids).logits[ids == self.tokenizer.mask_token_id]
        choices = []
        for log_probabilities, words in zip(logits.float().log_softmax(-1), options, strict=False):
            pieces = self.tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
            means = torch.stack([log_probabilities[tokens].mean() for tokens in pieces])
            choices.append(int(means.argmax()))
        return choices

    def seconds_for(self, passages: list) -> float:
        """The first passage warms it up."""
        self.answer(*passages[0])
        start = time.perf_counter()
        for passage in passages[1:]:
            self.answer(*passage)
        return time.perf_counter() - start


def main(name: str) -> None:
    trial = json.loads(sys.stdin.readline())
    peer = min((Peer(name, precision) for precision in PRECISIONS), key=lambda peer: peer.seconds_for(trial))
    print(json.dumps(peer.precision), flush=True)
    for line in sys.stdin:
        print(json.dumps([peer.answer(*passage) for passage in json.loads(line)]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
