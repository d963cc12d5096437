{{ poststrat.summarize_units('prepared') }}
