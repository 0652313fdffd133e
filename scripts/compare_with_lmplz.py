"""The perplexity of our Kneser-Ney estimate beside that of KenLM's own estimator, which is built from its source.

python scripts/compare_with_lmplz.py PATH/TO/lmplz data/Holmes_Training_Data.tar.xz
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import kenlm

from cloze.data.documents import read_documents
from cloze.ngrams.arpa import write_arpa
from cloze.ngrams.kneser_ney import estimate
from cloze.text.corpus import Corpus, join
from cloze.text.tokenizer import Tokenizer

TRAINING, HELD_OUT, ORDER = 20, 2, 4  # documents


def main(lmplz: str, text: str) -> None:
    tokenizer = Tokenizer()
    documents = list(map(tokenizer.encode, itertools.islice(read_documents(Path(text)), TRAINING + HELD_OUT)))
    corpora = [Corpus(tokenizer.words, join(part)).sentences() for part in (documents[:TRAINING], documents[TRAINING:])]
    seen, unseen = ([" ".join(each.words[word] for word in ids) for ids in each.documents()] for each in corpora)
    with tempfile.TemporaryDirectory() as folder:
        write_arpa(estimate(corpora[0], ORDER), Path(folder, "ours"))
        command = [lmplz, f"--order={ORDER}", "--memory=500M", f"--arpa={folder}/lmplz"]
        subprocess.run(command, input="\n".join(seen) + "\n", text=True, check=True, capture_output=True)
        for name in ("ours", "lmplz"):
            model = kenlm.Model(f"{folder}/{name}")
            perplexity = 10 ** (-sum(map(model.score, unseen)) / (len(corpora[1].tokens) - 1))
            print(f"{name}: perplexity {perplexity:.4f}, from {len(corpora[0].tokens) - len(seen) - 1:,} tokens")


if __name__ == "__main__":
    main(*sys.argv[1:])
