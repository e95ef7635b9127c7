evox-verify:
  image: python:3.14
  stage: <%= stage %>
  needs: []
  inherit:
    default: [tags]
#% if tags
  tags: <%= tags | tojson %>
#% endif
  rules:
#% if has_only_branch_pipelines
    # Only for forks: a merge request pipeline takes precedence over the branch's other jobs.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID != $CI_MERGE_REQUEST_PROJECT_ID
#% else
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
#% endif
    - if: $CI_COMMIT_BRANCH<%= "" if has_pipeline else " == $CI_DEFAULT_BRANCH" %>
  script:
    - |
#% if not url
      DEFAULT_BRANCH=$CI_DEFAULT_BRANCH
      remote=origin
#% endif
      if [ -n "${CI_MERGE_REQUEST_PROJECT_URL:-}" ] && [ "$CI_MERGE_REQUEST_PROJECT_URL" != "${CI_PROJECT_URL:-}" ]; then
        # The job runs in a fork, and fetches from the target project with its own token.
        git config "credential.${CI_SERVER_URL:-}.helper" '!printf "%s=%s\n" username gitlab-ci-token password "$CI_JOB_TOKEN" #'
#% if not url
        DEFAULT_BRANCH=$CI_MERGE_REQUEST_TARGET_BRANCH_NAME
        remote=$CI_MERGE_REQUEST_PROJECT_URL
#% endif
      fi
#% if not url
      git fetch --quiet "$remote" "+refs/heads/$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH"
#% endif
      <%= install | indent(6) %>
    - python -I -m evox_git verify --ci --summary evox-summary.md
  artifacts:
    when: always
    expose_as: evox summary
    paths: [evox-summary.md]
