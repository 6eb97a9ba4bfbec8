"""Trains a Keras model wherever Keras puts it."""

import keras
import numpy

model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(1, "gelu", name="last")])
model.compile("sgd", "mse")
model.fit(numpy.ones((4, 8)), numpy.ones(4), verbose=0)
