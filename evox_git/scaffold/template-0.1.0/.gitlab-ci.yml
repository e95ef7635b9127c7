evox-verify:
  image: python:3.13
  stage: <%= stage %>
  needs: []
  inherit:
    default: false
#% if not has_pipeline
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
#% endif
  script:
    - |
#% if not url
      DEFAULT_BRANCH=$CI_DEFAULT_BRANCH
      git fetch --quiet origin "+$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH"
#% endif
      <%= install | indent(6) %>
    - python -I -m evox_git verify --ci --summary evox-summary.md
  artifacts:
    when: always
    expose_as: evox summary
    paths: [evox-summary.md]
