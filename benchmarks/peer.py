"""The peer of benchmarks/tradeoff.py: transformers in bfloat16, one pass a passage. It needs PyTorch, so it runs apart.

It reads a model's name and passages as JSON, and prints its choices and the seconds that they took.
"""

import json
import sys
import time

import torch
import transformers


def main() -> None:
    name, passages = json.load(sys.stdin)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForMaskedLM.from_pretrained(name, dtype=torch.bfloat16).eval()

    def choose(segments: list[str], blanks: list[list[str]]) -> list[int]:
        """An option of several tokens gets their mean. A blank past the model's limit gets the first option."""
        text = f" {tokenizer.mask_token} ".join(" ".join(segment.split()) for segment in segments)
        ids = tokenizer(text, truncation=True, return_tensors="pt").input_ids
        with torch.inference_mode():
            rows = model(ids).logits[ids == tokenizer.mask_token_id].float()
        spelt = (tokenizer([f" {option}" for option in own], add_special_tokens=False).input_ids for own in blanks)
        scores = ([row[tokens].mean() for tokens in own] for row, own in zip(rows, spelt, strict=False))
        return [*(int(torch.stack(own).argmax()) for own in scores), *[0] * (len(blanks) - len(rows))]

    choose(*passages[0])
    start = time.perf_counter()
    choices = [choice for passage in passages for choice in choose(*passage)]
    print(json.dumps([choices, time.perf_counter() - start]))


if __name__ == "__main__":
    main()
