"""From a document to its sentences, from those to tokens, and from tokens to ids."""
