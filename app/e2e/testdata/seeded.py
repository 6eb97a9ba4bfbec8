"""Seeded code as people write it. Prints whether each kind of draw differs from step to step."""

import hashlib

import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(7)
ones = tf.ones([8, 64])


def show(name, draws):
    draws = [np.asarray(draw).tobytes() for draw in draws]
    verdict = "differs" if len(set(draws)) == len(draws) else "REPEATS"
    print(name, verdict, hashlib.sha256(b"".join(draws)).hexdigest()[:12])


def steps(function):
    return [function() for _ in range(3)]


@tf.function
def in_a_loop():
    total = tf.zeros([64])
    for _ in tf.range(2):
        total += tf.random.normal([64])
    return total


dropout = tf.keras.layers.Dropout(0.5)
dropout(ones)
show("Dropout", steps(tf.function(lambda: dropout(ones, training=True))))
show("tf.nn.dropout", steps(tf.function(lambda: tf.nn.dropout(ones, 0.5))))
show("noise", steps(tf.function(lambda: tf.random.normal([8, 64]))))
show("loop", steps(in_a_loop))
show("own seed", steps(lambda: tf.random.uniform([64], seed=3)))

model = tf.keras.Sequential(
    [tf.keras.Input([64]), tf.keras.layers.Dropout(0.5), tf.keras.layers.Dense(4, "tanh")]
)
model.compile(tf.keras.optimizers.SGD(0.0), "mse")  # so that only the mask moves the loss
history = model.fit(ones, tf.zeros([8, 4]), epochs=3, shuffle=False, verbose=0)
show("fit", history.history["loss"])
