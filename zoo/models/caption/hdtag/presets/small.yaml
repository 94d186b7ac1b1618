extends: recurrent-small
