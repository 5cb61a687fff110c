"""Writes the models of operators in tests/data/keras: keras.ops, and TensorFlow's functions in tf-keras.

Needs tensorflow, keras and tf-keras. In graph mode, tf-keras saves each node as a TensorFlowOpLayer, as TensorFlow 2.0
to 2.3 did.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from keras_fixtures import Inputs, write_group


def keras3_operators(k: Any, x: Inputs) -> list[Any]:
    o = k.ops
    s, f = x.sequence, x.fixed
    kernel = o.reshape(f[0], (4, 3, 4, 4))
    return [
        *(1 - s, s / 2, x.ids / 2, x.ids // 2, s**2, -s, s > 0, s * np.ones((1, 6), "float32"), o.isnan(s)),
        *(o.exp(s), o.gelu(s), o.leaky_relu(s, 0.1), o.softmax(s, 1), o.clip(s, 0, 1), o.cast(s, "int32")),
        *(o.sum(s), o.mean(x.image, (1, 2), True), o.argmax(s, 1), o.std(s, -1), o.cumsum(s), o.top_k(s, 2)),
        *(o.norm(s, axis=-1), o.normalize(s), o.where(s > 0, s, 0.0), o.zeros_like(s), o.moments(s, [1])),
        *(o.matmul(s, o.swapaxes(x.memory, 1, 2)), o.einsum("ntc,nsc->nts", s, x.memory), o.dot(s, x.vector[0])),
        *(o.tensordot(f, kernel, 1), o.reshape(s, (-1, 3)), o.transpose(f), o.moveaxis(f, 1, -1)),
        *(o.expand_dims(s, -1), o.squeeze(x.label, 1), o.stack([s, s], 2), o.concatenate([s, x.memory], 1)),
        *(o.split(s, 3, -1), o.split(s, [1, 4], 1), o.unstack(x.vector, axis=1), o.tile(s, (2, 1)), o.repeat(s, 2, 1)),
        *(o.pad(s, ((0, 0), (1, 2), (0, 0))), o.flip(s, 1), o.take(s, [0, 2], 2), o.one_hot(x.ids, 4), o.ravel(s)),
        *(s[:, -1], s[..., None], s[:, 1:-1:2, ::-1], o.slice(f, (0, 1, 1, 0), (1, 2, 3, 4)), o.hstack([s, s])),
        *(o.take_along_axis(s, o.argmax(s, 2, keepdims=True), 2), o.max_pool(x.image, 2), o.average_pool(f, 3, 1)),
        *(o.conv(x.image, kernel, 2, "same"), o.conv_transpose(x.image, kernel, 2), o.image.resize(f, (5, 6))),
        *(o.image.extract_patches(f, 2), o.image.rgb_to_grayscale(x.rgb), o.image.pad_images(x.rgb, 1, 2, 3, 4)),
        o.image.crop_images(f, 1, 2, target_height=3, target_width=4),
    ]


def keras3_matrices(k: Any, x: Inputs) -> list[Any]:
    o = k.ops
    s, f, m, v, q = x.sequence, x.fixed, x.memory, x.vector, x.square
    return [
        *(o.det(q), o.logdet(q), o.slogdet(q), o.inv(q), o.cholesky(q), o.cholesky_inverse(q), o.eig(q), o.eigh(q)),
        *(o.lu_factor(q[0]), o.qr(m), o.qr(m, "complete"), o.svd(m), o.svd(m, full_matrices=False)),
        *(o.svd(m, compute_uv=False), o.solve(q, m[:, :6, :2]), o.solve(q, v), o.solve_triangular(q, m[:, :6, :2])),
        *(o.lstsq(m[0], m[1, :, :2]), o.lstsq(m[0], m[0, :, 0]), o.linalg.matrix_rank(s), o.linalg.pinv(s)),
        *(o.linalg.matrix_power(q, 2), o.diag(v[0], 1), o.diag(m[0], -2), o.diagflat(v, -1), o.diagonal(f, 1, 1, 3)),
        *(o.diagonal(s, -2, 2, 1), o.trace(f, 0, 1, 2), o.cross(x.rgb, x.rgb[:, :1]), o.cross(v[:, :2], v[:, :2])),
        *(o.cross(v[:, :2], v[:, :3]), o.cross(m[:, :3], m[:, :3], axis=1), o.kron(s, v), o.vdot(s, s), o.cdist(s, m)),
        *(o.cdist(s, m[0]), o.vander(v[0]), o.vander(v[0], 3), o.corrcoef(m[0]), o.corrcoef(v[0]), o.cov(m[0])),
        *(o.cov(v[0]), o.cov(v[0, None]), o.outer(v, v), o.inner(s, v), o.norm(s, axis=(1, 2))),
        *(o.norm(s, axis=1, keepdims=True), o.norm(v)),
    ]


def keras3_signals(k: Any, x: Inputs) -> list[Any]:
    o = k.ops
    s, m, v, w = x.sequence, x.memory, x.vector, x.sound
    return [
        *(o.fft((s, s)), o.fft2((m, m)), o.ifft2((m, m)), o.rfft(w), o.rfft(w, 10), o.irfft((s, s))),
        *(o.irfft((s, s), 7), o.stft(w, 4, 3, 5), o.stft(w, 4, 2, 8, center=False), o.istft((s, s), 8, 3, 10)),
        *(o.istft((s, s), 8, 3, 10, center=False), o.istft((s, s), 8, 3, 10, length=9)),
        *(o.istft((s, s), 8, 3, 10, length=55), o.extract_sequences(w, 4, 3), o.extract_sequences(w, 14, 3), o.imag(s)),
        *(o.angle(s), o.polar(s, s), o.correlate(m[0, :, 0], v[0]), o.correlate(m[0, :, 0], v[0], "same")),
        o.correlate(v[0], m[0, :, 0], "full"),
    ]


def keras3_statistics(k: Any, x: Inputs) -> list[Any]:
    o = k.ops
    s, f, v = x.sequence, x.fixed, x.vector
    return [
        *(o.segment_sum(s, x.label[:, 0], 4), o.segment_max(s, x.label[:, 0], sorted=True)),
        *(o.segment_min(s, x.label[:, 0], 3), o.segment_prod(s, x.label[:, 0]), o.in_top_k(x.label[:, 0], v, 2)),
        *(o.binary_crossentropy(s, s), o.categorical_crossentropy(s, s), o.categorical_crossentropy(f, f, axis=1)),
        *(o.sparse_categorical_crossentropy(x.ids, s), o.sparse_categorical_crossentropy(x.label, v)),
        *(o.ctc_loss(x.label, s, x.label[:, 0], x.label[:, 0]), o.ctc_decode(s, x.label[:, 0])),
        *(o.ctc_decode(s, x.label[:, 0], "beam_search", top_paths=2), o.psnr(s, s, 1.0), o.multi_hot(x.ids, 5)),
        *(o.multi_hot(x.ids[0], 5), o.multi_hot(x.ids, 5, axis=0), o.bincount(x.ids, minlength=3)),
        *(o.bincount(x.ids[0]), o.histogram(v[0], 4), o.digitize(s, np.arange(3.0)), o.searchsorted(v[0], s)),
        *(o.quantile(s, 0.5), o.quantile(s, [0.2, 0.5], 1, keepdims=True), o.percentile(s, 50, (1, 2))),
        *(o.nanquantile(s, [0.2, 0.5], -1), o.nanpercentile(s, 50, 1), o.unique(s)),
        o.unique(s, return_index=True, return_inverse=True, return_counts=True),
        *(o.unique(s, axis=1, return_inverse=True, size=3), o.nonzero(s), o.where(s > 0), o.argpartition(s, 2)),
        *(o.argpartition(s, 2, None), o.allclose(s, s), o.isclose(s, v[:, None]), o.isin(x.ids, x.label)),
        *(o.diff(s, 2, 1), o.diff(s, 8), o.trapezoid(s, axis=1), o.average(s, 1), o.average(s, 2, weights=v[0])),
        *(o.median(s, (1, 2), True), o.ptp(s, 1), o.count_nonzero(s, 1), o.logsumexp(s, 1), o.var(x.ids, 1)),
        *(o.mean(x.ids, 1), o.sum(s > 0, 1), o.sum(s, ()), o.nanargmax(s, 1), o.argsort(s, None), o.sort(s, 1)),
        *(o.cumprod(s, 1), o.any(s, 1)),
    ]


def keras3_arrangements(k: Any, x: Inputs) -> list[Any]:
    o = k.ops
    s, f, m, v, w = x.sequence, x.fixed, x.memory, x.vector, x.sound
    return [
        *(o.rot90(f, 1, (1, 2)), o.rot90(f, 2, (1, 2)), o.rot90(s, -1), o.dstack([s, s]), o.dstack([v, v])),
        *(o.dstack([v[0], v[0]]), o.column_stack([v[0], m[0, :6]]), o.array_split(f, 3, 2), o.array_split(s, 5, 1)),
        *(o.meshgrid(v[0], w[0]), o.meshgrid(v[0], w[0], m[0, :, 0], indexing="ij"), o.linspace(v, v, 5, axis=1)),
        *(o.logspace(0.0, v, 4), o.geomspace(v, v, 3), o.unravel_index(x.ids, (2, 3)), o.scatter(x.label, v, (4, 6))),
        *(o.scatter_update(s, x.label, s), o.slice_update(s, (0, 0, 0), s[:, :2])),
        *(o.select([s > 0, s < 0], [s, s], 0.0), o.select([v[:, None] > 0], [s]), o.view(s, "int32")),
        *(o.view(s, "uint8"), o.view(s, "float64"), o.rearrange(f[0], "h w c -> c (h w)")),
        *(o.rearrange(f[0], "(h a) w c -> h w (a c)", a=2), o.append(m, m, 1), o.roll(s, 1), o.tril(s)),
        *(o.broadcast_to(v[0], (5, 6)), o.full_like(s, 2, "int32"), o.round(s, 1), o.squeeze(x.label)),
        *(o.expand_dims(s, (0, 2)), o.repeat(v, [1, 2, 0, 1, 1, 3], 1), o.take(s, x.ids), o.hsplit(v, 2), o.pad(v, 1)),
        *(o.associative_scan(lambda a, b: a + b, f, axis=1), k.losses.mean_squared_error(s, s), o.view_as_real(s)),
        *(o.real(o.polar(s, s)), o.abs(o.polar(s, s)), o.sqrt(x.ids), o.exp(x.ids), o.floor(x.ids)),
        *(x.ids + (x.ids > 0), (s > 0) * s, o.where(s > 0, 1, s), o.where(s > 0, 1.0, 0.0), o.cumsum(s > 0, 1)),
        *(o.logical_not(s), o.squeeze(f[:, :1, :1], (1, 2)), o.slice(s, (0, 1, 0), (1, 2, -1))),
    ]


def keras3_images(k: Any, x: Inputs) -> list[Any]:
    o = k.ops
    s, f, m, v, i = x.sequence, x.fixed, x.memory, x.vector, x.image
    return [
        o.separable_conv(i, f[0, :3, :2, :, None], f[:1, :1, :4, :3], 2),
        *(o.depthwise_conv(i, f[0, :3, :2, :, None], 2, "same"), o.batch_normalization(s, v[0], v[0], -1, v[0], v[0])),
        *(o.layer_normalization(s), o.rms_normalization(s, v[0]), o.unfold(f, (3, 2), padding=1, stride=2)),
        *(o.unfold(f, 2, dilation=2), o.fold(o.reshape(f, (-1, 8, 24)), (5, 7), 2), o.depth_to_space(i, 2)),
        *(o.dot_product_attention(f, f, f), o.adaptive_max_pool(f, (2, 3)), o.image.sobel_edges(i)),
        *(o.image.sobel_edges(x.planes, "channels_first"), o.image.ssim(x.rgb, x.rgb)),
        o.image.map_coordinates(m[0], f[0, :2], 1),
        o.image.scale_and_translate(f[0], (3, 4, 4), v[0, :2], v[0, :2], (0, 1), "linear"),
        *(o.image.reconstruct_patches(f, 2), o.image.reconstruct_patches(f, (2, 2), (11, 15), padding="same")),
        *(o.image.reconstruct_patches(f, (2, 2), strides=1), o.image.reconstruct_patches(f[0], (2, 1))),
        *(o.image.extract_patches(f[0], 2), o.image.extract_patches(x.video, (2, 2, 2))),
        *(o.image.extract_patches(i, (3, 2), 1, 2, "same"), o.image.resize(f[0], (3, 4))),
        *(o.image.resize(x.planes, (3, 4), data_format="channels_first"), o.image.rgb_to_hsv(x.rgb)),
        *(o.image.gaussian_blur(f), o.image.affine_transform(f, f[:, 0, :, 0])),
        o.image.pad_images(i, 1, 2, target_height=30, target_width=40),
        o.image.crop_images(i, 1, 2, target_height=3, target_width=4),
        o.image.resize(f, (5, 6), crop_to_aspect_ratio=True),
    ]


def tensorflow_operators(_: Any, x: Inputs) -> list[Any]:
    s, f = x.sequence, x.fixed
    size = tf.shape(x.image)
    return [
        *(1 - s, s / 2, x.ids / 2, s**2, -s, s > 0, s * np.ones((1, 6), "float32"), tf.math.is_nan(s), tf.abs(s)),
        *(tf.nn.leaky_relu(s), tf.nn.softmax(s), tf.clip_by_value(s, 0, 1), tf.cast(s, tf.int32), tf.add_n([s, s])),
        *(tf.reduce_sum(s), tf.reduce_max(s, [1], True), tf.argmax(s), tf.cumsum(s, 1), tf.norm(s, axis=-1)),
        *(tf.math.top_k(s, 2).indices, tf.nn.l2_normalize(s, -1), tf.where(s > 0, s, 0.0), tf.ones_like(s)),
        *(tf.matmul(s, x.memory, transpose_b=True), tf.tensordot(s, x.memory, [[2], [2]]), tf.transpose(f)),
        *(tf.reshape(x.image, [size[0], size[1] * size[2], 4]), tf.zeros([size[1] // 2, 3]), tf.range(size[2])),
        *(tf.expand_dims(s, 1), tf.squeeze(x.label, [1]), tf.stack([s, s], -1), tf.concat([s, x.memory], 1)),
        *(tf.split(s, [1, -1, 2], 2), tf.unstack(x.vector, axis=1), tf.tile(s, [1, 2, 3]), tf.repeat(s, 2, 1)),
        *(tf.pad(s, [[0, 0], [1, 2], [0, 0]]), tf.reverse(s, [1]), tf.gather(s, [0, 2], axis=2), tf.one_hot(x.ids, 4)),
        *(s[:, -1], s[:, None], s[:, 1:-1:2, ::-1], x.image[:, : size[1] // 2], tf.slice(s, [0, 1, 0], [-1, 2, -1])),
        *(tf.image.resize(f, size[1:3] * 2), tf.compat.v1.image.resize_bilinear(x.image, (3, 4), align_corners=True)),
        *(tf.nn.space_to_depth(f, 2), tf.nn.max_pool2d(x.image, 3, 2, "SAME"), tf.image.rgb_to_grayscale(x.rgb)),
        tf.image.extract_patches(x.image, [1, 2, 3, 1], [1, 2, 2, 1], [1, 1, 1, 1], "VALID"),
        tf.broadcast_to(x.label, [size[0], 5]),
    ]


def tensorflow_matrices(_: Any, x: Inputs) -> list[Any]:
    s, m, v, q = x.sequence, x.memory, x.vector, x.square
    size = tf.shape(x.image)
    return [
        *(tf.linalg.det(q), tf.linalg.logdet(q), tf.linalg.inv(q), tf.linalg.cholesky(q), tf.linalg.sqrtm(q)),
        *(tf.linalg.expm(q), tf.linalg.eig(q), tf.linalg.eigh(q), tf.linalg.eigvals(q), tf.linalg.eigvalsh(q)),
        *(tf.linalg.lu(q), tf.linalg.qr(s), tf.linalg.qr(s, True), tf.linalg.svd(s)),
        *(tf.linalg.svd(s, full_matrices=True), tf.linalg.svd(s, compute_uv=False), tf.linalg.solve(q, m[:, :6, :2])),
        *(tf.linalg.triangular_solve(q, m[0, :6, :2]), tf.linalg.cholesky_solve(q, m[:, :6, :2])),
        *(tf.linalg.lstsq(m, m[:, :, :2], fast=False), tf.linalg.matrix_rank(s), tf.linalg.pinv(s)),
        *(tf.linalg.adjoint(s), tf.linalg.diag(s), tf.linalg.diag(v, k=-1), tf.linalg.diag(v, k=1, num_rows=6)),
        *(tf.linalg.diag_part(s), tf.linalg.diag_part(m, k=-3), tf.linalg.diag_part(m, k=(-1, 1))),
        *(tf.linalg.set_diag(q, v), tf.linalg.tensor_diag(v), tf.linalg.trace(s), tf.linalg.cross(x.rgb, x.rgb)),
        *(tf.linalg.matvec(s, v), tf.linalg.matvec(m, m[:, :, 0], transpose_a=True), tf.linalg.normalize(s, axis=1)),
        *(tf.linalg.normalize(s), tf.linalg.band_part(s, 0, -1), tf.linalg.global_norm([s, v]), tf.eye(size[1])),
        tf.eye(size[1], 3, [size[0]]),
    ]


def tensorflow_signals(_: Any, x: Inputs) -> list[Any]:
    s, v, w = x.sequence, x.vector, x.sound
    z = tf.cast(s, tf.complex64)
    return [
        *(tf.complex(s, v[:, None]), tf.math.real(z), tf.math.imag(z), tf.math.angle(z), tf.abs(z), tf.signal.fft(z)),
        *(tf.signal.ifft2d(z), tf.signal.fft3d(z), tf.signal.fftshift(s, 1), tf.signal.dct(s), tf.signal.idct(s, n=9)),
        *(tf.signal.stft(w, 5, 3), tf.signal.stft(w, 4, 3, 10, pad_end=True), tf.signal.inverse_stft(z, 8, 3)),
        *(tf.signal.frame(w, 4, 3), tf.signal.frame(s, 4, 3, True, axis=1), tf.signal.overlap_and_add(s, 2)),
        *(tf.signal.mfccs_from_log_mel_spectrograms(s), tf.signal.mdct(w, 8), tf.signal.inverse_mdct(s)),
    ]


def tensorflow_statistics(k: Any, x: Inputs) -> list[Any]:
    s, f, v, w = x.sequence, x.fixed, x.vector, x.sound
    size = tf.shape(x.image)
    return [
        *(tf.math.segment_sum(s, x.label[:, 0]), tf.math.segment_mean(s, x.label[:, 0])),
        *(tf.math.unsorted_segment_max(s, x.ids, 4), tf.math.unsorted_segment_mean(s, x.label[:, 0], size[1])),
        *(tf.math.unsorted_segment_sqrt_n(s, x.label[:, 0], 2), tf.math.in_top_k(x.label[:, 0], v, 2)),
        *(tf.nn.sigmoid_cross_entropy_with_logits(s, s), tf.nn.sigmoid_cross_entropy_with_logits(labels=s, logits=s)),
        *(tf.nn.weighted_cross_entropy_with_logits(s, s, 2.0), tf.nn.log_poisson_loss(s, s)),
        *(tf.nn.softmax_cross_entropy_with_logits(s, s, 1), tf.nn.sparse_softmax_cross_entropy_with_logits(x.ids, s)),
        *(tf.nn.l2_loss(s), tf.nn.ctc_loss(x.label, s, x.label[:, 0], x.label[:, 0], False), tf.math.zero_fraction(s)),
        *(tf.math.lbeta(s), tf.math.cumulative_logsumexp(s, 1), tf.math.bincount(x.ids)),
        *(tf.math.bincount(x.ids, minlength=4, maxlength=4, axis=-1), tf.math.confusion_matrix(x.ids[0], x.ids[0], 3)),
        *(tf.histogram_fixed_width(s, [0.0, 2.0], 5), tf.searchsorted(v, w), tf.unique(w[0])),
        *(tf.unique_with_counts(w[0]), tf.random.categorical(v, 4), tf.random.shuffle(s), tf.random.normal(size)),
        *(tf.random.uniform(size, 0, 5, tf.int32), tf.random.stateless_normal(size, [1, 2]), tf.math.reduce_std(s, 1)),
        *(tf.reduce_sum(s, []), tf.math.count_nonzero(s, 1), tf.nn.moments(s, [1], keepdims=True)),
        *(tf.math.accumulate_n([s, s]), tf.math.scalar_mul(2.0, s), tf.math.igamma(s, s), tf.math.xlog1py(s, s)),
        *(tf.math.bessel_i0e(s), tf.truncatediv(x.ids, 2), tf.argsort(s, 1), k.losses.mse(s, s)),
        *(k.losses.categorical_crossentropy(s, s), k.losses.binary_crossentropy(s, s), k.backend.batch_flatten(f)),
    ]


def tensorflow_arrangements(k: Any, x: Inputs) -> list[Any]:
    s, f, m, v, i = x.sequence, x.fixed, x.memory, x.vector, x.image
    size = tf.shape(x.image)
    return [
        *(tf.bitcast(s, tf.uint8), tf.bitcast(s[:, :, :2], tf.float64), tf.bitcast(s, tf.int32)),
        *(tf.scatter_nd(x.label, v, [4, 6]), tf.tensor_scatter_nd_max(v, x.label, v), tf.boolean_mask(s, x.ids > 0)),
        *(tf.boolean_mask(s, v[0] > 0, 2), s[x.ids > 0], tf.sequence_mask(x.ids, 5)),
        *(tf.sequence_mask(x.ids, size[1], tf.float32), tf.sequence_mask(x.ids)),
        *(tf.reverse_sequence(s, x.label[:, 0], 1), tf.linspace(v, v, 5, axis=1), tf.linspace(0.0, 1.0, size[1])),
        *(tf.ensure_shape(s, [None, None, 6]), tf.identity_n([s, v]), tf.space_to_batch(f, [2, 2], [[0, 0], [1, 1]])),
        tf.space_to_batch_nd(f, [3], [[0, 0]]),
        *(tf.batch_to_space(tf.tile(f, [4, 1, 1, 1]), [2, 2], [[0, 1], [1, 1]]), tf.dynamic_partition(s, x.ids, 2)),
        *(tf.unravel_index(x.ids[0], [2, 3]), tf.roll(s, 1, 1), tf.fill(size, 1), tf.fill(size, 1.5), tf.where(s > 0)),
        *(tf.compat.v1.where(v[:, 0] > 0, s, s), tf.gather(s, x.ids, batch_dims=1), tf.gather_nd(s, x.label)),
        *(tf.nn.embedding_lookup(m[0], x.ids), tf.strings.as_string(s)),
        *(tf.strings.length(tf.strings.lower(tf.strings.as_string(s))), tf.strings.to_number(tf.strings.as_string(s))),
        *(tf.strings.to_hash_bucket_fast(tf.strings.as_string(s), 4), tf.repeat(s, 2), tf.size(s), tf.squeeze(x.label)),
        *(tf.one_hot(x.ids, 3, on_value=1, off_value=0), s @ m[0, :6], s % 2, ~(s > 0), (s > 0) & (s < 1), 2**s),
        *(tf.compat.v1.where(s > 0, s, s), tf.compat.v1.pad(s, [[0, 0], [1, 2], [0, 0]], "REFLECT")),
        *(tf.compat.v1.reduce_sum(s, 1, True), tf.nn.depth_to_space(i, 2), tf.nn.dropout(s, 0.1), tf.nn.top_k(s)),
        *(tf.sort(s), tf.transpose(s, [0, 2, 1]), tf.linalg.matrix_transpose(s)),
        *(k.backend.sparse_categorical_crossentropy(x.ids, s), k.backend.binary_crossentropy(s, s)),
    ]


def tensorflow_images(_: Any, x: Inputs) -> list[Any]:
    s, f, m, v, w, i = x.sequence, x.fixed, x.memory, x.vector, x.sound, x.image
    size = tf.shape(x.image)
    kernel = tf.reshape(f[0], (4, 3, 4, 4))
    return [
        *(tf.image.transpose(i), tf.image.transpose(i[0]), tf.image.rot90(i), tf.image.rot90(i, 2)),
        *(tf.image.central_crop(f, 0.5), tf.image.central_crop(i, 0.7), tf.image.crop_to_bounding_box(i, 1, 2, 3, 4)),
        *(tf.image.pad_to_bounding_box(i, 1, 2, 30, 40), tf.image.crop_and_resize(i, s[0, :, :4], x.ids[0], (3, 5))),
        *(tf.image.extract_glimpse(i, (3, 5), v[:, :2]), tf.image.random_crop(i, (1, 3, 4, 4))),
        *(tf.image.random_flip_left_right(i), tf.image.random_brightness(i, 0.1), tf.image.rgb_to_yiq(x.rgb)),
        *(tf.image.image_gradients(i), tf.image.total_variation(i), tf.image.psnr(i, i, 1.0), tf.image.ssim(i, i, 1.0)),
        *(tf.image.ssim(i, i, 1.0, 3, return_index_map=True), tf.image.non_max_suppression(s[0, :, :4], w[0], 5)),
        tf.image.non_max_suppression_with_scores(s[0, :, :4], w[0], 5),
        tf.image.combined_non_max_suppression(s[:, :, None, :4], s, 3, 10),
        tf.image.combined_non_max_suppression(s[:, :, None, :4], s, 1, 10, pad_per_class=True),
        *(tf.image.resize_with_pad(i, 5, 6), tf.image.resize_with_crop_or_pad(i, size[2], 6)),
        *(tf.image.resize(i, (5, 6), preserve_aspect_ratio=True), tf.image.convert_image_dtype(i, tf.uint8)),
        *(tf.image.per_image_standardization(i), tf.nn.local_response_normalization(i)),
        *(tf.nn.batch_normalization(s, v[0], v[0], None, v[0], 1e-3), tf.nn.crelu(s)),
        *(tf.nn.bias_add(x.planes, v[0, :4], "NCHW"), tf.nn.conv2d(i, kernel, 2, "SAME")),
        *(tf.nn.conv2d(i, kernel, 1, [[0, 0], [1, 2], [0, 1], [0, 0]]), tf.nn.conv1d(s, m[0, :6][None], 2, "VALID")),
        *(tf.nn.convolution(i, kernel, dilations=2), tf.nn.atrous_conv2d(i, kernel, 2, "VALID")),
        tf.nn.depthwise_conv2d(i, kernel, [1, 2, 2, 1], "VALID"),
        tf.nn.separable_conv2d(i, kernel[:, :, :, :1], kernel[:1, :1], [1, 1, 1, 1], "VALID"),
        tf.nn.conv2d_transpose(f, kernel, [size[0], 12, 15, 4], 2, "SAME"),
        tf.nn.conv_transpose(f, kernel, [size[0], 15, 18, 4], 2, "VALID"),
        tf.nn.dilation2d(i, kernel[:, :, :, 0], [1, 2, 2, 1], "VALID", "NHWC", [1, 1, 1, 1]),
        *(
            tf.nn.erosion2d(i, kernel[:, :, :, 0], [1, 1, 1, 1], "SAME", "NHWC", [1, 1, 1, 1]),
            tf.nn.pool(i, (2, 3), "AVG"),
        ),
        *(tf.nn.pool(i, (2, 3), "MAX", (2, 2), "SAME"), tf.nn.max_pool_with_argmax(i, 2, 2, "SAME")),
        tf.nn.avg_pool1d(s, 3, 2, "VALID"),
        tf.extract_volume_patches(x.volume, [1, 2, 2, 2, 1], [1, 2, 2, 2, 1], "VALID"),
        *(tf.image.central_crop(i, 1.0), tf.compat.v1.image.resize_images(i, (3, 4))),
    ]


def graph_nodes(_: Any, x: Inputs) -> list[Any]:
    s, f, m, v, w, q, i = x.sequence, x.fixed, x.memory, x.vector, x.sound, x.square, x.image
    size = tf.shape(x.image)
    z = tf.cast(s, tf.complex64)
    kernel = tf.reshape(f[0], (4, 3, 4, 4))
    return [
        *(x.ids / 2, tf.reduce_max(s, [1], True), tf.math.top_k(s, 2).indices),
        *(tf.reshape(x.image, [size[0], size[1] * size[2], 4]), tf.stack([s, s], -1), tf.concat([s, x.memory], 1)),
        *(tf.split(s, [1, -1, 2], 2), s[:, 1:-1:2, ::-1]),
        *(tf.compat.v1.image.resize_bilinear(x.image, (3, 4), align_corners=True), tf.nn.space_to_depth(f, 2)),
        tf.nn.max_pool2d(x.image, 3, 2, "SAME"),
        *(tf.image.extract_patches(x.image, [1, 2, 3, 1], [1, 2, 2, 1], [1, 1, 1, 1], "VALID"), tf.linalg.slogdet(q)),
        *(tf.linalg.inv(q), tf.linalg.eigh(q), tf.linalg.qr(s), tf.linalg.qr(s, True), tf.linalg.svd(s)),
        *(tf.linalg.svd(s, full_matrices=True), tf.linalg.svd(s, compute_uv=False), tf.linalg.solve(q, m[:, :6, :2])),
        *(tf.linalg.diag(s), tf.linalg.diag(v, k=-1), tf.linalg.diag(v, k=1, num_rows=6)),
        *(tf.einsum("ntc,nsc->nts", s, m), tf.signal.rfft(w), tf.signal.rfft(w, [10]), tf.signal.rfft2d(s)),
        *(tf.signal.irfft(z), tf.signal.irfft2d(z), tf.signal.irfft2d(z, [4, 7])),
        *(tf.math.unsorted_segment_max(s, x.ids, 4), tf.nn.softmax_cross_entropy_with_logits(s, s, 1), tf.unique(w[0])),
        *(tf.random.uniform(size, 0, 5, tf.int32), tf.scatter_nd(x.label, v, [4, 6]), tf.fill(size, 1)),
        *(tf.fill(size, 1.5), tf.compat.v1.where(v[:, 0] > 0, s, s), tf.one_hot(x.ids, 3, on_value=1, off_value=0)),
        *(tf.image.crop_and_resize(i, s[0, :, :4], x.ids[0], (3, 5)), tf.nn.bias_add(x.planes, v[0, :4], "NCHW")),
        *(tf.nn.conv2d(i, kernel, 2, "SAME"), tf.nn.conv2d(i, kernel, 1, [[0, 0], [1, 2], [0, 1], [0, 0]])),
        *(tf.nn.conv1d(s, m[0, :6][None], 2, "VALID"), tf.nn.atrous_conv2d(i, kernel, 2, "VALID")),
        tf.nn.depthwise_conv2d(i, kernel, [1, 2, 2, 1], "VALID"),
        *(tf.nn.conv2d_transpose(f, kernel, [size[0], 12, 15, 4], 2, "SAME"), tf.compat.v1.where(s > 0, s, s)),
        tf.compat.v1.pad(s, [[0, 0], [1, 2], [0, 0]], "REFLECT"),
    ]


def main() -> None:
    for group in (
        keras3_operators,
        keras3_matrices,
        keras3_signals,
        keras3_statistics,
        keras3_arrangements,
        keras3_images,
    ):
        write_group(keras, "keras3", group)
    for functions in (
        tensorflow_operators,
        tensorflow_matrices,
        tensorflow_signals,
        tensorflow_statistics,
        tensorflow_arrangements,
        tensorflow_images,
    ):
        write_group(tf_keras, "keras2", functions)
    tf.compat.v1.disable_eager_execution()
    write_group(tf_keras, "keras2", graph_nodes)


if __name__ == "__main__":
    main()
