-- Format 2. It only adds, so a process of format 1 that has the office open can go on using it.

-- Storing and indexing.


-- Reading a backlog.


-- Sessions.


-- Names and places.


-- Conversations.


-- The operator.


-- Tasks.

