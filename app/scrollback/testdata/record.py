"""Records what progress bars print to a terminal of 100 by 30, into the .tty files beside this one.

It needs tqdm, rich and keras, with numpy. The bars are theirs. The loops are ours: lightning and
trainer call tqdm as Lightning's TQDMProgressBar and Hugging Face's ProgressCallback do.
"""

import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
from pathlib import Path

from rich.progress import Progress
from tqdm import tqdm

LOSSES = [2.5, 1.5, 0.75, 0.25]
EACH_STEP = {"mininterval": 0, "miniters": 1}


def plain():
    bar = tqdm(LOSSES, desc="训练", **EACH_STEP)
    for loss in bar:
        bar.set_postfix(loss=loss)
    print("done")


def nested():
    for epoch in tqdm(range(2), desc="epochs", **EACH_STEP):
        bar = tqdm(LOSSES[2 * epoch : 2 * epoch + 2], desc="steps", leave=False, **EACH_STEP)
        for loss in bar:
            bar.set_postfix(loss=loss)
            tqdm.write(f"saved {loss}")
    print("done")


def rich():
    with Progress(auto_refresh=False) as progress:
        epochs, steps = progress.add_task("epochs", total=2), progress.add_task("steps", total=4)
        for step, loss in enumerate(LOSSES):
            progress.update(steps, advance=1, description=f"loss {loss}", refresh=True)
            if step % 2:
                progress.advance(epochs)
                progress.console.print(f"val_loss: {loss + 1}")
    print("done")


def keras():
    from keras.src.utils.progbar import Progbar

    for epoch in range(2):
        print(f"Epoch {epoch + 1}/2")
        bar = Progbar(2, interval=0, stateful_metrics=["accuracy", "loss", "val_loss"])
        for step, loss in enumerate(LOSSES[2 * epoch : 2 * epoch + 2]):
            bar.update(step + 1, [("accuracy", 0.5), ("loss", loss)], finalize=False)
        bar.update(2, [("val_loss", loss + 1), ("val_mean_absolute_error", 0.5)], finalize=True)


def lightning():
    shape = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}<{remaining}, {rate_noinv_fmt}{postfix}]"
    options = {"total": 2, "bar_format": shape, "dynamic_ncols": True, "file": sys.stdout}
    bar, metrics = tqdm(desc="Training", position=0, **options), {"v_num": 0}
    for epoch in range(2):
        bar.reset(2)
        bar.set_description(f"Epoch {epoch}")
        for loss in LOSSES[2 * epoch : 2 * epoch + 2]:
            bar.n += 1
            metrics["train_loss"] = loss
            bar.set_postfix(metrics)
        with tqdm(desc="Validation DataLoader 0", position=1, leave=False, **options) as validation:
            validation.n = 2
            validation.refresh()
        metrics["val_loss"] = loss + 1
        bar.set_postfix(metrics)
    bar.close()


def trainer():
    with tqdm(total=4, dynamic_ncols=True, **EACH_STEP) as bar:
        for step, loss in enumerate(LOSSES):
            bar.update()
            bar.write(str({"loss": f"{loss:.4g}", "learning_rate": "5e-05"}))
            if step % 2:
                with tqdm(total=1, leave=False, dynamic_ncols=True, **EACH_STEP) as evaluation:
                    evaluation.update()
                bar.write(str({"eval_loss": f"{loss + 1:.4g}", "eval_runtime": "0.1"}))
        bar.write(str({"train_runtime": "1.2", "train_loss": "1.25"}))


def record(name):
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("HHHH", 30, 100, 0, 0))
    variables = {**os.environ, "TERM": "xterm-256color"}
    command = [sys.executable, __file__, name]
    subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, env=variables, check=True)
    os.write(theirs, b"\0")
    output = b""
    while not output.endswith(b"\0"):
        output += os.read(ours, 1 << 16)
    Path(__file__).with_name(name + ".tty").write_bytes(output[:-1])


PROGRAMS = {f.__name__: f for f in (plain, nested, rich, keras, lightning, trainer)}

if len(sys.argv) > 1:
    PROGRAMS[sys.argv[1]]()
else:
    for program in PROGRAMS:
        record(program)
