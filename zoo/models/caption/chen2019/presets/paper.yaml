extends: recurrent-paper
