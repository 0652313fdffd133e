"""Packaging. The flagfiles live at the top of the repository and travel inside the wheel."""

import os
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import find_packages, setup


def can_compile() -> bool:
    """kenlm comes only as source. Where it cannot be built, cloze installs without its n-gram language models."""
    check = ["-fsyntax-only", "-x", "c++", f"-I{sysconfig.get_path('include')}", "-"]
    source = b"#include <Python.h>\n#include <string>"
    for variable, usual in (("CC", "cc"), ("CXX", "c++")):
        compiler = shlex.split(os.environ.get(variable) or usual)
        if not shutil.which(compiler[0]) or subprocess.run(compiler + check, input=source, check=False).returncode:
            return False
    return bool(shutil.which("make"))


KENLM = "kenlm>=0.3,<0.4; python_version < '3.13' and platform_system != 'Windows'"

setup(
    name="cloze",
    version="0.1.0",
    description="Answers multiple-choice cloze tests; reproduces MPNet and SemiMPNet",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.11",
    packages=[*find_packages(include=["cloze", "cloze.*"]), "cloze.flags", "cloze.experiments"],
    package_dir={"cloze": "cloze", "cloze.flags": "flags", "cloze.experiments": "experiments"},
    package_data={
        "cloze": ["py.typed", "reports/*.html", "sample/*", "sample/*/*"],
        "cloze.flags": ["*.flags"],
        "cloze.experiments": ["*.flags"],
    },
    install_requires=[
        "absl-py>=2.5,<3",
        "charset-normalizer>=3.5,<4",
        "filelock>=4.7,<5",
        "huggingface-hub>=2.9,<3",
        "importlib-resources>=7.1,<8",  # tensorflow-datasets imports it without asking for it
        "jinja2>=3.1.6,<4",
        "keras>=3.16,<4",
        "llvmlite>=0.50,<1",
        "matplotlib>=3.11,<4",
        "nltk>=3.10,<4",
        "numba>=0.68,<1",
        "numpy>=2.4,<3",
        "onnx>=1.24,<2",
        "onnxruntime>=1.32,<2",
        "psutil>=7.2,<8",
        "pyarrow>=27,<28",
        "python-docx>=1.2,<2",
        "requests>=2.34,<3",
        "safetensors>=0.8,<1",
        "scikit-learn>=1.9,<2",
        "scipy>=1.17,<2",
        "tabulate>=0.10,<1",
        "tensorboard>=2.22,<2.23",
        "tensorflow>=2.22,<2.23",
        "tensorflow-datasets>=4.9.10,<5",
        "tokenizers>=1.0,<2",
        "tqdm>=4.70,<5",
        *([KENLM] if can_compile() else []),
    ],
    extras_require={
        "cuda": ["tensorflow[and-cuda]>=2.22,<2.23"],
        "dev": ["hypothesis>=6.179", "jax>=0.10", "mypy>=2.5,<3", "pytest>=9", "pytest-xdist>=3.8", "ruff>=0.17,<0.18"],
    },
    entry_points={"console_scripts": ["cloze = cloze.__main__:main"]},
)
