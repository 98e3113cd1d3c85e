target_sources(engine.random_models PRIVATE engine/random_model.c)
