"""Table 2's LSTM, Stanford Attentive Reader and Representativeness, which read whole passages.

As in Xie et al.'s released code, the "LSTM" is a GRU.
"""
