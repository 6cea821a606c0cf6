"""Synthetic photo collections of any size, with ground truth."""

lazy from pipeline.simulation.generator import SimulatedBatch, Simulation, create_simulation

__all__ = ["SimulatedBatch", "Simulation", "create_simulation"]
