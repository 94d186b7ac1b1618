extends: paper # The edit decoder's.
