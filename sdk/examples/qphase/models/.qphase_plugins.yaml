plugins:
  - {type: model.damped_mode, target: "models.optics:DampedMode"}
  - {type: model.kerr_cavity, target: "models.optics:KerrCavity"}
  - {type: model.van_der_pol, target: "models.optics:VanDerPol"}
  - {type: analyser.psd, target: "qphase_sde.analyser.psd:PsdAnalyzer"}
