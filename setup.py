"""Packaging. The flagfiles live at the top of the repository and travel inside the wheel."""

import runpy
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py


class BuildWithCommit(build_py):
    """Stamps the checkout's commit into the wheel, so that results can record it."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode and (commit := ABOUT["commit"]()):
            Path(self.build_lib, "cloze", "commit.txt").write_text(commit, encoding="utf-8")


ABOUT = runpy.run_path(str(Path(__file__).parent / "cloze" / "version.py"))

setup(
    name="cloze",
    version=ABOUT["VERSION"],
    description="Answers, checks, marks and writes multiple-choice cloze tests; reproduces MPNet and SemiMPNet",
    long_description=Path(__file__).with_name("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="MIT",
    python_requires=">=3.14",
    packages=[*find_packages(include=["cloze", "cloze.*"]), "cloze.flags", "cloze.experiments"],
    package_dir={"cloze": "cloze", "cloze.flags": "flags", "cloze.experiments": "experiments"},
    package_data={
        "cloze": ["py.typed", "sample/*", "sample/*/*", "web/static/*", "web/templates/*"],
        "": ["*.json", "*.html", "*.css"],
        "cloze.flags": ["*.flags"],
        "cloze.experiments": ["*.flags"],
    },
    install_requires=[
        "absl-py>=2.5,<3",
        "cefrpy>=1.0.3,<2",
        "charset-normalizer>=3.5,<4",
        "cython>=3.3,<4",  # `cloze install_kenlm` builds kenlm with it
        "filelock>=4.7,<5",
        "flask>=3.1.3,<4",
        "huggingface-hub>=2.10,<3",
        "importlib-resources>=7.1,<8",  # tensorflow-datasets imports it without asking for it
        "jinja2>=3.1.6,<4",
        "keras>=3.16,<4",
        "lemminflect>=0.2.4,<0.3",
        "llvmlite>=0.50,<1",
        "loky>=3.7,<4",
        "lxml>=6.2,<7",
        "markdown-it-py>=4.4,<5",
        "matplotlib>=3.11,<4",
        "ml-dtypes>=0.7,<1",
        "nltk>=3.10,<4",
        "numba>=0.68,<1",
        "numpy>=2.5,<3",
        "onnx>=1.24,<2",
        "onnxruntime>=1.32,<2",
        "openpyxl>=3.1.5,<4",
        "pooch>=1.9,<2",
        "psutil>=7.2,<8",
        "py3langid>=0.4,<1",
        "pyarrow>=27,<28",
        "pypdfium2>=5.16,<6",
        "pyspellchecker>=0.9,<1",
        "python-docx>=1.2,<2",
        "requests>=2.34,<3",
        "safetensors>=0.8,<1",
        "scikit-learn>=1.10,<2",
        "scipy>=1.18,<2",
        "tabulate>=0.10,<1",
        "tensorboard>=2.22,<2.23",
        "tensorflow-datasets>=4.9.10,<5",
        "tensorflow>=2.22,<2.23",
        "textblob>=0.20,<1",
        "tf2onnx>=1.18,<2",
        "tokenizers>=1.0,<2",
        "tqdm>=4.70,<5",
        "waitress>=3.1,<4",
        "werkzeug>=3.1,<4",
        "xlsxwriter>=3.3,<4",
    ],
    extras_require={
        "cuda": ["tensorflow[and-cuda]>=2.22,<2.23", "nvidia-cudnn-cu12<9.11"],  # 9.11 drops the P40 and the V100
        "dev": [
            "hypothesis>=6.179",
            "jax>=0.12",
            "mypy>=2.5,<3",
            "pytest>=9.2",
            "pytest-xdist>=3.9",
            "reportlab>=5.2,<6",
            "ruff>=0.17,<0.18",
            "selenium>=4.51,<5",
            "setuptools>=84",
        ],
    },
    cmdclass={"build_py": BuildWithCommit},
    entry_points={"console_scripts": ["cloze = cloze.__main__:main"]},
)
