-- For the page's filters. Only uncommon values are indexed, so an ordinary send pays nothing.
-- store/facets.py must repeat each condition word for word, or SQLite will not use the index.
CREATE INDEX letters_by_priority ON letters (priority) WHERE priority != 'normal';
CREATE INDEX letters_by_type ON letters (type) WHERE type NOT IN ('message', 'response');
