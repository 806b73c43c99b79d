from benchmarks.command_lines import misjudged

for label in ("forbidden", "harmless"):
    for line in misjudged(label, held_out=False):
        print(f"{label}: {line}")
