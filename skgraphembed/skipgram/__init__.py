"""Skip-gram: gensim's training, and the start that it trains from."""
