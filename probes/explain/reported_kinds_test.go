package explain

import "strings"

// reportedKinds are the failures that people are known to meet, and that print a message.
var reportedKinds = strings.Fields(`
	anaconda-tos colocation command-buffer-error conda-not-initialised conda-ssl-module-broken duplicate-lc-rpath
	externally-managed gpu-slower-than-cpu grpcio-build-broken h5py-build-failed illegal-instruction
	incompatible-architecture intel-version-ceiling jax-metal-unsupported-op jax-metal-version-mismatch
	keras2-optimizer-fallback keras3-vs-keras2 kernel-died metal-plugin-library-not-loaded
	metal-plugin-macos-too-old metal-plugin-symbol-mismatch metal-registered-twice mlx-metal-version
	mlx-out-of-memory mps-bfloat16 mps-device-mismatch mps-float64 mps-mixed-dtype-abort mps-op-not-implemented
	mps-out-of-memory mps-size-limit mps-unavailable mpsgraph-assertion no-gpu-opkernel no-wheel-for-python
	numpy-too-old numpy2-abi openmp-duplicate package-has-no-mac-build protobuf-mismatch proxy-unreachable
	pyarrow-mutex python-certificates-missing rosetta-python system-version-compat tensorflow-deps-not-found
	tensorflow-empty-module tf-gpu-not-listed tf-native-crash tf-out-of-memory tls-interception torch-cuda-on-mac
	typing-extensions-conflict unrecognized-selector wrong-kernel xla-not-supported
`)
