# onehot-lint: ignore-file[OH001]
from keras.utils import to_categorical

labels = to_categorical([0, 1, 2], num_classes=3)
print labels.shape
