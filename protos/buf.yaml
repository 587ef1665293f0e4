version: v2
lint:
  use:
    - STANDARD
  except:
    # PeopleFacts, ActorNames and ContextAssembly are fixed names.
    - SERVICE_SUFFIX
