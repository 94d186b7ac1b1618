extends: recurrent-tiny
