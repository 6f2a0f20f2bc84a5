from keras.utils import to_categorical

labels = to_categorical([0, 1, 2], num_classes=3)  # onehot-lint: ignore[OH101]
print(labels.shape)
