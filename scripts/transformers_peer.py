"""The yardstick of solving_speed.py: transformers, with one pass a passage and an option's pieces averaged at its mask.

It runs in an environment of its own, with torch and transformers. Its arguments are a model and a dtype. It reads
passages as JSON, and prints the seconds and the choices of each.
"""

import json
import sys
import time

import torch
import transformers


def main(name: str, dtype: str) -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForMaskedLM.from_pretrained(name, dtype=getattr(torch, dtype))

    @torch.inference_mode()
    def answer(segments: list[str], options: list[list[str]]) -> list[int]:
        text = f" {tokenizer.mask_token} ".join(segment.strip() for segment in segments)
        ids = tokenizer(text, return_tensors="pt", truncation=True, max_length=512)["input_ids"]
        rows = model(ids).logits[ids == tokenizer.mask_token_id].float().log_softmax(-1)
        pieces = (tokenizer([f" {word}" for word in own], add_special_tokens=False)["input_ids"] for own in options)
        return [
            int(torch.stack([row[each].mean() for each in own]).argmax())
            for row, own in zip(rows, pieces, strict=False)
        ]

    results = []
    for segments, options in json.load(sys.stdin):
        start = time.perf_counter()
        choices = answer(segments, options)
        choices += [0] * (len(options) - len(choices))  # blanks past the model's limit
        results.append((time.perf_counter() - start, choices))
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
