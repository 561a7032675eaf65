apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
makeIPTablesUtilChains: false
resolvConf: /run/resolv.conf
evictionHard: {memory.available: 10Mi, nodefs.available: 10Mi, imagefs.available: 10Mi}
imageGCHighThresholdPercent: 100
featureGates: {KubeletInUserNamespace: true}
volumePluginDir: /run/volume-plugins
