# onehot-lint: ignore-file[OH002]
import keras
(x, y), _ = keras.datasets.mnist.load_data()
x = x / 255  # onehot-lint: ignore[OH101]
