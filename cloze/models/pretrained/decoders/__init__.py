"""Left-to-right language models: GPT-2 and the Llama family."""
