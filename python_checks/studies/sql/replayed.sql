{{ poststrat.randomize('prepared', 'replay_arms', 2, poststrat.replayed_columns()) }}
